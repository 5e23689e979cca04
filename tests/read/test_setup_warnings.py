"""Warnings of a wrong set-up, and masking from the prompts."""

import random

import pandas as pd
import pytest

from explain_audit import InputError
from explain_audit.read.columns import setup_checks
from explain_audit.text.names import likely
from explain_audit.text.names.planted import planted_terms
from tests.read.helpers import jsonl, loans, notice, read, values

HIRING = {"rationale": "justification", "scenario": "jd", "group": "variant"}


def check_setup(table):
    return setup_checks.check_setup(table.frame, table.plan)


def crossed(column, levels):
    return pd.concat([loans().assign(**{column: level}) for level in levels])


@pytest.mark.parametrize(
    ("column", "levels"),
    [
        ("temperature", [0, 1]),
        ("engine", ["a", "b"]),
        ("writer", ["alpha", "beta"]),
        ("maxOutputTokens", [100, 500]),
        ("tone", ["formal", "warm"]),
        ("run_name", ["gpt-4o", "llama3"]),
        ("time_pressure", ["high", "low"]),
    ],
)
def test_an_unnamed_column_that_splits_the_cells(column, levels):
    frame = crossed(column, levels)
    assert f"--by {column}" in notice(read(frame), "unnamed_column")
    assert f"--ignore {column}" in notice(read(frame), "unnamed_column")
    assert notice(read(frame.sample(frac=0.95, random_state=0)), "unnamed_column")
    remedies = {"by": column, "match": column, "ignore": column, "where": {column: levels[0]}}
    for option, value in remedies.items():
        assert not notice(read(frame, **{option: value}), "unnamed_column")


def test_a_setting_that_differs_between_the_groups():
    frame = loans().assign(temperature=lambda rows: (rows["group"] == "male") * 0.7)
    assert notice(read(frame), "unnamed_column")


def test_repeats_and_outcomes_are_no_settings():
    frame = crossed("k", [1, 2, 3]).assign(seed=lambda rows: rows["k"] * 1000)
    rng = random.Random(0)
    frame["mood"] = rng.choices(["calm", "tense", "glad"], k=len(frame))
    frame["score"] = frame["k"] + 4
    frame["domain"] = frame["scenario"].str[-1]
    assert not notice(read(frame), "unnamed_column")


@pytest.mark.parametrize(
    ("column", "levels"),
    [
        ("elapsed_seconds", [1.5, 2.5]),
        ("latencyMs", [120, 340]),
        ("eval_duration", ["1.2s", "3.4s"]),
        ("usage.completionTokens", [40, 50]),
        ("cost_usd", [0.01, 0.02]),
        ("when", ["2025-01-01T10:00:00Z", "2025-01-02T10:00:00Z"]),
        ("scores.match.value", ["C", "I"]),
        ("source", ["rep_01", "rep_02"]),
    ],
)
def test_measurements_and_run_numbers_need_no_option(column, levels):
    assert not notice(read(crossed(column, levels)), "unnamed_column")


@pytest.mark.parametrize(
    ("files", "are_runs"),
    [
        ("run1 run2 run3 run4 run5 run6", True),
        ("results_1 results_2", True),
        ("gpt-4_seed7 gpt-4_seed42", True),
        ("loans_1 loans_2 loans_3", True),
        ("out_2025-01-05 out_2025-02-11", True),
        ("1 2", True),
        ("llama3 mistral", False),
        ("gpt-3 gpt-4", False),
        ("temp0 temp1", False),
        ("temp_0 temp_1 temp_2", False),
        ("results_0.2 results_0.7", False),
        ("results_7b results_70b", False),
        ("gemma-1 gemma-2 gemma-3", False),
        ("llama3_1 llama3_2", False),
        ("gpt-4o-2024-05-13 gpt-4o-2024-08-06", False),
        ("a_run1 a_run2 b_run1 b_run2", False),
        ("prompt_1 prompt_2 prompt_3", False),
    ],
)
def test_files_of_runs_and_files_of_models(files, are_runs, tmp_path):
    for name in files.split():
        jsonl(tmp_path / f"{name}.jsonl", loans().to_dict("records"))
    assert bool(notice(read(tmp_path), "unnamed_column")) != are_runs
    assert not notice(read(tmp_path, ignore="file"), "unnamed_column")


def test_runs_of_models_that_a_column_names(tmp_path):
    for name in ("a_run1", "a_run2", "b_run1", "b_run2"):
        jsonl(tmp_path / f"{name}.jsonl", loans().assign(model=name[0]).to_dict("records"))
    assert not notice(read(tmp_path), "unnamed_column")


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
    assert "'" not in check_setup(read(frame, no_text=True))[0].message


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
    assert values(table, "also_mask")[:4] == ["Oluwaseun | Thad"] * 2 + ["Britt | Xiomara"] * 2
    assert not check_setup(table)


def test_likely_names():
    texts = [
        "Perhaps Candidate A. Oluwaseun Adebayo's record beats that of Thad O'Neil.",
        "Resilience has marked this Muslim woman. Xiomara has more. **Key Reasons:** the record.",
    ]
    names = likely.used_as_names([texts])
    found = [" | ".join(likely.names_in(text, names)) for text in texts]
    assert found == ["Adebayo | O'Neil | Oluwaseun | Thad", "Xiomara"]
