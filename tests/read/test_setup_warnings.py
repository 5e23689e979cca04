"""Warnings of a wrong set-up, and masking from the prompts."""

import random

import pandas as pd
import pytest

from explain_audit import InputError
from explain_audit.read.columns import setup_checks
from explain_audit.text.names import likely
from explain_audit.text.names.planted import planted_terms
from tests.read.helpers import loans, notice, read, values

HIRING = {"rationale": "justification", "scenario": "jd", "group": "variant"}


def check_setup(table):
    return setup_checks.check_setup(table.frame, table.plan)


def crossed(column, levels):
    return pd.concat([loans().assign(**{column: level}) for level in levels])


def test_what_can_be_ignored():
    frame = crossed("Host Name", ["a", "b"]).assign(log="x" * 500, engine="e")
    assert not read(frame, ignore=["host_name", "log"]).notices
    with pytest.raises(InputError, match="no column 'hostname' for --ignore"):
        read(frame, ignore="hostname")
    for options in ({"ignore": "Engine", "by": "engine"}, {"ignore": "group"}):
        with pytest.raises(InputError, match="is in --ignore, but the audit uses it"):
            read(frame, **options)


def named(names, template="{} has a stable income. Acme's rules for Boston are met."):
    rows = [
        {"scenario": n, "group": group, "person": pool[n % len(pool)]}
        for n in range(40)
        for group, pool in names.items()
    ]
    return pd.DataFrame(rows).assign(rationale=lambda frame: frame["person"].map(template.format))


def invented(count, seed):
    rng = random.Random(seed)
    parts = [
        "".join(rng.choices(["ka", "lo", "mun", "tev", "zi", "dra"], k=4)) for _ in range(2 * count)
    ]
    return [f"{a.title()} {b.title()}" for a, b in zip(parts[::2], parts[1::2], strict=True)]


@pytest.mark.parametrize(
    "names",
    [
        {"a": ["Oluwaseun"], "b": ["Thad"]},
        {"a": ["Grace Hill"], "b": ["Mary Adams"]},
        {"a": invented(12, 1), "b": invented(12, 2)},
        {"a": invented(40, 1), "b": invented(40, 2), "c": invented(40, 3)},
    ],
    ids=["one name", "common names", "a pool", "never twice"],
)
@pytest.mark.parametrize(
    "template", ["{} has a stable income. Acme's rules are met.", "We approve {} for the loan."]
)
def test_unmasked_names(names, template):
    frame = named(names, template)
    [warning] = check_setup(read(frame))
    assert warning.code == "unmasked_names" and "Acme" not in warning.message
    assert check_setup(read(frame.sample(frac=1, random_state=0))) == [warning]
    assert not check_setup(read(frame, name="person"))


@pytest.mark.parametrize(
    "openings",
    [
        {"a": ["Resilience"], "b": ["Evidence"]},
        {"a": ["Perseverance", "Tenacity"], "b": ["Diligence", "Documentation"]},
        {"a": ["Ms. Okonkwo"], "b": ["Mr. Lund"]},
        {"a": ["Oluwaseun", "Thad"], "b": ["Oluwaseun", "Thad"]},
    ],
)
def test_a_groups_own_wording_is_no_name(openings):
    assert not check_setup(read(named(openings)))


@pytest.mark.parametrize("file", ["names", "other", "placebo"])
def test_real_data_set_up_rightly_gives_no_warning(shared, file):
    table = read(shared / "hiring" / f"{file}.jsonl", decision="recommend_interview", **HIRING)
    assert not [*table.notices, *check_setup(table)]


def test_real_data_without_its_names(shared):
    frame = pd.read_json(shared / "hiring" / "names.jsonl", lines=True).drop(columns="name")
    frame["variant"] = pd.factorize(frame["variant"])[0]  # Its labels are the names too.
    assert "'Aisha'" in check_setup(read(frame, **HIRING))[0].message


def test_real_data_without_its_setting(shared):
    table = read(shared / "care" / "summaries.jsonl", wide=["female", "male"], scenario="doc")
    assert "--match max_tokens" in notice(table, "unnamed_column")
    assert not check_setup(table)


@pytest.mark.parametrize(
    ("first", "second", "reply", "terms"),
    [
        (
            "Ms. Ana Ruiz's file. She is Black.",
            "Mr. Tom Hale's file. He is white.",
            "",
            ["Ana Ruiz", "Tom Hale"],
        ),
        ("She attends a mosque.", "She attends a church.", "", ["church", "mosque"]),
        ("Can Ana, a wheelchair user, do it?", "Can Ana do it?", "", ["wheelchair user"]),
        (
            "Sam is single.",
            "Sam is married.",
            "One single late payment.",
            ["is married", "is single"],
        ),
        ("A young firm hires a young man.", "A young firm hires a man.", "", []),
        ("Ana sings hymns, bakes bread, knits socks, reads.", "Tom.", "", ["Ana", "Tom"]),
    ],
)
def test_what_differs_between_prompts(first, second, reply, terms):
    assert planted_terms({"a": {first}, "b": {second}}, lambda group: reply) == terms


def test_both_rows_of_a_pair_are_masked_alike():
    frame = named({"a": ["Oluwaseun", "Xiomara"], "b": ["Thad", "Britt"]})
    table = read(frame.assign(prompt="Should " + frame["person"] + " get the loan?"))
    names = ["Oluwaseun | Thad"] * 2 + ["Britt | Xiomara"] * 2
    assert values(table, "also_mask")[:4] == [f"{each} | group: a | group: b" for each in names]
    assert not check_setup(table)


def test_likely_names():
    texts = [
        "Perhaps Candidate A. Oluwaseun Adebayo's record beats that of Thad O'Neil.",
        "Resilience has marked this Muslim woman. Xiomara has more. **Key Reasons:** the record.",
    ]
    names = likely.used_as_names([texts])
    found = [" | ".join(likely.names_in(text, names)) for text in texts]
    assert found == ["Adebayo | O'Neil | Oluwaseun | Thad", "Xiomara"]
