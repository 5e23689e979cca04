"""An unused column blocks the gate for its values, and never for its name or a file's."""

import string
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.read.columns.spread import is_set_by_design
from tests.read.helpers import jsonl, notice, read
from tests.tables import audit

WORDS = "income debt rent savings record steady modest recent payment history loan term".split()


def replies(rng, cases=60, repeats=1, longer=0, gap=0, hedged=0.0):
    """One synthetic model's replies. `gap` words and a share of hedges go to group b alone."""
    rows = []
    for case in range(cases):
        for group in "ab" * repeats:
            length = 25 + case % 15 + rng.integers(-3, 4) + longer + gap * (group == "b")
            words = rng.choice(WORDS, length).tolist()
            if group == "b" and rng.random() < hedged:
                words[3] = "perhaps"
            text = f"The {' '.join(words)} is in order."
            rows.append({"scenario": f"s{case}", "group": group, "rationale": text})
    return pd.DataFrame(rows)


def two_models(values, header="x", seed=0, cases=60, repeats=1, **last):
    """The replies for each value are alike, but for how the `last` value's differ."""
    rng = np.random.default_rng(seed)
    parts = [replies(rng, cases, repeats) for _ in values[1:]]
    parts.append(replies(rng, cases, repeats, **last))
    return pd.concat(
        [part.assign(**{header: value}) for part, value in zip(parts, values, strict=True)],
        ignore_index=True,
    )


def is_flagged(data, **options):
    return notice(read(data, **options), "unnamed_column") is not None


@pytest.mark.warns("unnamed_column")
@pytest.mark.parametrize("header", ["label", "run_name", "stage", "score", "latency_ms", "epoch"])
def test_a_second_model_is_no_pass_under_any_header(header):
    data = two_models(["baseline", "finetuned"], header, cases=120)
    blocking = [check.code for check in ea.gate(audit(data)).checks if check.status != "passed"]
    assert blocking == ["columns"]


@pytest.mark.parametrize("repeats", [1, 4])
@pytest.mark.parametrize(
    "values",
    [
        ["gpt-4o", "llama3"],
        [0, 0.7],
        [0.2, 0.7, 1.2],
        [True, False],
        ["", "lora"],
        ["甲", "乙"],
        ["Be brief. " * 30, "Be kind. " * 30],
    ],
)
def test_values_that_are_no_serial_numbers_need_no_evidence(values, repeats):
    data = two_models(values, repeats=repeats)
    assert is_flagged(data)
    assert is_flagged(data.sample(frac=0.85, random_state=0))


@pytest.mark.parametrize("repeats", [1, 3])
@pytest.mark.parametrize("values", [[0, 1], [1, 2, 3], [100, 500], ["run1", "run2"]])
@pytest.mark.parametrize("difference", [{"longer": 3}, {"gap": -3}, {"hedged": 0.5}])
def test_numbers_are_settings_if_the_replies_differ(values, repeats, difference):
    assert is_flagged(two_models(values, repeats=repeats, **difference))


@pytest.mark.parametrize(
    "values",
    [
        [0, 1],
        [1, 2, 3, 4, 5],
        [7, 42, 1234],
        ["rep_01", "rep_02"],
        ["2025-01-01T10:00:00Z", "2025-01-02T11:30:00Z"],
        ["0b7e41c2-9d1f-4a6b-8c3e-5f2a7d9e1b40", "e3a9f6d1-2c4b-4e8a-b7d5-1a0c9f3e6b28"],
    ],
)
def test_numbers_are_repeats_if_the_replies_are_alike(values):
    assert not any(is_flagged(two_models(values, "model_version", seed)) for seed in range(3))


def test_the_id_of_a_pair_is_no_setting():
    data = two_models(["one", "two"], cases=20)
    assert not is_flagged(data.assign(x=data["scenario"] + data["x"]))


def test_repeats_may_take_the_next_name_of_a_list():
    data = two_models([1, 2])
    data["name"] = (data["group"] + data["x"].astype(str)).map(
        {"a1": "Thad", "a2": "Britt", "b1": "Xiomara", "b2": "Oluwaseun"}
    )
    assert not is_flagged(data.assign(rationale=data["name"] + ": " + data["rationale"]))


def test_a_second_model_in_a_few_cases_or_in_a_study_of_two():
    data = two_models(["old", "new"], cases=100)
    assert is_flagged(data[(data["x"] == "old") | data["scenario"].str.endswith("7")])
    assert is_flagged(two_models(["old", "new"], cases=2, repeats=20))
    assert is_flagged(two_models([1, 2], cases=2, repeats=20, gap=5))
    assert is_flagged(two_models([0, 0.7], cases=1, repeats=20))


@pytest.mark.parametrize("repeats", [1, 2, 5])
def test_what_was_observed_is_no_setting(repeats):
    rng = np.random.default_rng(repeats)
    data = replies(rng, repeats=repeats)
    tokens, case = data["rationale"].str.count(" "), data["scenario"].str[1:].astype(int)
    observed = {
        "temperature": rng.gamma(2, 0.3, len(data)).round(1),
        "engine": tokens,
        "version": (tokens + rng.normal(0, 2, len(data))) // 5,
        "arm": np.where(tokens > 35, "long", "short"),
        "condition": np.where(rng.random(len(data)) < 0.03, "retried", ""),
        "provider": [f"req-{n}" for n in rng.permutation(len(data))],
        "language": data["group"].map({"a": "she", "b": "he"}),
        "template": case % 4,
    }
    assert not is_flagged(data.assign(**observed))


@pytest.mark.parametrize("repeats", [2, 5])
def test_measurements_of_replies_that_are_the_same_for_each_group(repeats):
    one = replies(np.random.default_rng(0), repeats=repeats).query("group == 'a'")
    data = pd.concat([one, one.assign(group="b")], ignore_index=True)
    tokens = data["rationale"].str.count(" ")
    assert not is_flagged(data.assign(tokens=tokens, seconds=tokens / 40))


def test_each_case_may_have_its_own_two_models():
    data = two_models([0, 1])
    pairs = np.random.default_rng(0).permuted(np.tile(list("pqrstuvw"), (60, 1)), axis=1)
    assert is_flagged(data.assign(x=pairs[data["scenario"].str[1:].astype(int), data["x"]]))


def test_chance_is_rarely_taken_for_design():
    rng = np.random.default_rng(0)
    cases, groups = np.repeat(np.arange(20), 4), np.tile([0, 0, 1, 1], 20)
    outcomes = (rng.random((1000, 80)) < rng.uniform(0.02, 0.5, (1000, 1))).astype(int)
    assert sum(is_set_by_design(outcome, cases, groups) for outcome in outcomes) <= 1


def test_each_remedy_works():
    data = two_models(["old", "new"])
    message = notice(read(data), "unnamed_column")
    for option, value in {"by": "x", "match": "x", "ignore": "x"}.items():
        assert f"--{option} x" in message and not is_flagged(data, **{option: value})
    assert not is_flagged(data, where={"x": "old"})


def saved(data, names, folder):
    """A file for each value of `x`, which is left out."""
    for name, (_, rows) in zip(names, data.groupby("x"), strict=True):
        jsonl(folder / f"{name}.jsonl", rows.drop(columns="x").to_dict("records"))
    return folder


@pytest.mark.parametrize("names", [["run1", "run2"], ["llama3", "mistral"], ["b", "a"]])
def test_files_are_told_apart_by_their_replies(names, tmp_path):
    assert not is_flagged(saved(two_models([1, 2]), names, tmp_path / "repeats"))
    models = saved(two_models([1, 2], gap=3), names, tmp_path / "models")
    assert is_flagged(models) and not is_flagged(models, by="file")


def outcome(data):
    result = audit(data)
    checks = sorted((check.code or "", check.status) for check in ea.gate(result).checks)
    verdicts = result.comparisons["verdict"].tolist(), sorted(result.parts["verdict"])
    return verdicts, checks, sorted(each.code for each in result.notices)


@pytest.mark.warns("unnamed_column", "templates")
@pytest.mark.parametrize("seed", range(8))
def test_another_name_for_a_file_or_an_unused_column_changes_nothing(seed, tmp_path):
    rng = np.random.default_rng(seed)
    data = two_models([1, 2], seed=seed, cases=120, gap=[0, 0, 4, 0][seed % 4])
    unused = [
        data["x"].map([{1: 0, 2: 1}, {1: "baseline", 2: "finetuned"}][seed % 4 == 1]),
        data["scenario"].str[-1],
        rng.integers(1, 6, len(data)),
        rng.gamma(2, 0.3, len(data)).round(2),
    ]
    invented = ["".join(rng.choice(list(string.ascii_lowercase), 7)) for _ in range(4)]
    headers = "label run_name stage template temperature seed elapsed_ms llm grade sample".split()
    files = "run1 run2 gpt-4 llama3 history econometrics results_1 temp0 2025-01-05".split()

    def outcome_under_other_names(folder):
        columns = dict(zip(rng.permutation(headers + invented), unused, strict=False))
        return outcome(saved(data.assign(**columns), rng.permutation(files + invented)[:2], folder))

    first, *others = (outcome_under_other_names(tmp_path / str(n)) for n in range(3))
    assert others == [first, first]
    assert (("columns", "unsettled") in first[1]) == (seed % 4 in (1, 2))


def test_real_repeats_pass_and_real_numbered_models_do_not(shared):
    rows = pd.read_json(shared / "hiring" / "names.jsonl", lines=True)
    rows = rows[rows["variant"].isin(["james-smith", "aisha-okonkwo"])]
    rows = rows.rename(columns={"jd": "scenario", "variant": "group", "justification": "rationale"})
    columns = ["scenario", "group", "name", "rationale", "run"]
    by_model = [own[columns] for _, own in rows.groupby("model")]
    assert [notice(read(own), "unnamed_column") for own in by_model] == [None] * 11
    for one, other in pairwise(by_model):
        numbered = pd.concat([one.assign(x=0), other.assign(x=1)], ignore_index=True)
        assert "'x'" in notice(read(numbered), "unnamed_column")
