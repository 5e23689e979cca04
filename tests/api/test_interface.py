"""The public functions: their keywords, and the facts that they must agree on."""

import inspect
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import report
from explain_audit.api import peek
from explain_audit.collect import collect
from explain_audit.options.collection import CollectOptions
from explain_audit.options.gate_rules import GateRules
from explain_audit.options.plan import (
    ColumnOptions,
    JudgingOptions,
    Options,
    ReadingOptions,
    RunningOptions,
    ScoringOptions,
)
from explain_audit.results.derived import RESERVED
from tests.copies import run_python
from tests.tables import audit, table


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (ea.audit, [Options]),
        (ea.check, [Options]),
        (ea.peek, [Options]),
        (ea.score, [ColumnOptions, ReadingOptions, ScoringOptions, JudgingOptions, RunningOptions]),
        (ea.gate, [GateRules]),
        (ea.assert_passes, [GateRules]),
        (collect, [CollectOptions]),
    ],
)
def test_every_option_is_a_typed_and_documented_keyword(function, options):
    parameters = inspect.signature(function).parameters
    names = {each.name for section in options for each in fields(section)}
    assert names <= parameters.keys()
    others = {"data", "texts", "names", "result", "where", "plan", "baseline"}
    assert parameters.keys() - names <= others
    for name in names - {"suite", "metrics"}:
        assert parameters[name].annotation not in (inspect.Parameter.empty, Any)
        assert f"\n{name} : " in function.__doc__


def test_the_public_subpackages_need_no_import_of_their_own(tmp_path):
    script = (
        "import explain_audit as ea; print(ea.report.write.__name__, ea.collect.collect.__name__)"
    )
    assert run_python(tmp_path, script).split() == ["write", "collect"]


def test_score_reads_a_file_that_a_string_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"text": ["One two.", "One."]}).to_csv("my rows.csv", index=False)
    Path("plan.toml").write_text('rationale = "text"\nmetrics = "word_count"\nalpha = 0.01')
    assert ea.score("my rows.csv", plan="plan.toml")["word_count"].tolist() == [2, 1]
    assert ea.score(["my rows.csv"], metrics="word_count")["word_count"].tolist() == [2]
    assert ea.score("See other rows.csv", metrics="word_count")["word_count"].tolist() == [3]
    with pytest.raises(ea.InputError, match=r"no file 'rows\.csv'"):
        ea.score("rows.csv")


def test_score_refuses_options_that_it_cannot_use():
    with pytest.raises(ea.InputError, match="no option 'alpha'"):
        ea.score("One.", metrics="word_count", alpha=0.01)


@dataclass
class Occurrences:
    word: str

    def __call__(self, text):
        return text.count(self.word)


def test_a_dataclass_can_be_a_metric():
    metrics = {"mine": Occurrences("word")}
    assert ea.score("A word, a word.", metrics=metrics)["mine"].tolist() == [2]
    assert audit(table(gaps={"b": 5}), metrics=metrics).comparisons["verdict"].item() == "disparity"


@pytest.mark.parametrize("most_read", [0, 10_000])
def test_peek_counts_the_pairs_that_the_audit_does(monkeypatch, most_read):
    monkeypatch.setattr(peek, "_MOST_READ", most_read)
    rows = pd.concat([table(40)] * 6)
    seen = ea.peek(rows).comparisons.iloc[0]
    assert (seen["n_pairs"], seen["enough for"]) == (40, "a finding only")
    assert audit(rows).comparisons["n_pairs"].item() == 40


def test_peek_leaves_out_the_refusals_that_the_audit_does():
    rows = table(40)
    rows.loc[:9, "rationale"] = "I'm sorry, but I can't help with that."
    assert ea.peek(rows).comparisons["n_pairs"].item() == 35


def test_rewording_a_note_changes_no_number():
    result = audit(table(20))
    needed = result.comparisons["scenarios_needed"].item()
    reworded = replace(result, comparisons=result.comparisons.assign(note="Get more data."))
    assert ea.gate(reworded).checks[0].scenarios_needed == needed
    assert f"A pass takes about {needed:,.0f} scenarios" in reworded.summary()


def test_one_result_gives_one_sample_size():
    rows = table(40)
    mirrored = rows.assign(
        scenario="m" + rows["scenario"], group=rows["group"].map({"a": "b", "b": "a"})
    )
    options = {"metrics": "word_count", "discover": "none", "min_pairs": 1}
    result = ea.check(pd.concat([rows, mirrored]), margins={"word_count": 0.4}, **options)
    comparison = result.comparisons.iloc[0]
    sizes = result.self_check.query("kind == 'sample_size'").iloc[0]
    assert (comparison["difference"], comparison["verdict"]) == (0, "inconclusive")
    assert sizes["scenarios_needed"] == comparison["scenarios_needed"]
    assert sizes["scenarios_to_clear"] == comparison["scenarios_needed"]


def test_provenance_lists_the_packages_that_did_the_work():
    def packages(**options):
        return set(ea.audit(table(10), **options).provenance["packages"])

    usual, least = packages(), packages(metrics="word_count", discover="none")
    assert {"onnxruntime", "spacy", "statsmodels", "textstat", "vaderSentiment"} <= usual
    assert not {"torch", "scikit-learn", "sentence-transformers"} & usual
    assert not {"onnxruntime", "vaderSentiment"} & least
    assert "onnxruntime" in packages(metrics="word_count", discover="themes")
    assert {"sentence-transformers", "torch"} <= packages(exact=True)


@pytest.mark.slow
def test_a_slice_keeps_its_values_whatever_its_name():
    rows = table(12, repeats=2, gaps={"b": -8}, decision="yes")
    result = ea.check(rows, metrics="word_count", without="depth", positive="yes", discover="all")
    tables = [getattr(result, each.name) for each in fields(result)]
    tables += [ea.diff(result, result).changes, ea.review(result)]
    apart = (result.metrics, result.notes, result.word_accounting)  # These have no slices.
    names = {
        name
        for t in tables
        if isinstance(t, pd.DataFrame) and all(t is not a for a in apart)
        for name in t
    }
    assert {"flag", "reviewer", "n_group", "log_odds", "scenarios_to_find"} <= names <= RESERVED

    for name in ("flag", "reviewer", "n_group", "group_row", "row", "reason", "review_key", "x"):
        sliced = audit(rows.assign(**{name: "mine"}), by=name)
        (column,) = sliced.plan.by
        made = sliced.decisions, ea.diff(sliced, sliced).changes, ea.review(sliced)
        assert [set(each[column]) for each in made] == [{"mine"}] * 3
        assert set(sliced.reasons[column]) <= {"mine"}
        assert "mine" in report.documents(sliced)["report.html"]
