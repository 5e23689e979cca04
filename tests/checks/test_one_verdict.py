"""The verdict, the exit code, JUnit and every summary show one table of checks."""

import json
import tempfile
import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explain_audit as ea
from benchmarks.hostile_designs import REFUSAL, shifted, study, written
from explain_audit.cli.main import main
from explain_audit.options.gate_rules import WAIVABLE
from tests.report.reading import parse
from tests.tables import audit, table

EXITS = {"pass": 0, "disparity": 1, "open": 3}


@st.composite
def audits(draw):
    """Rows with a few faults at most, so that each verdict is common; and their options."""
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    faults = draw(
        st.sets(st.sampled_from("few gap slight errors refusals absent flips".split()), max_size=2)
    )
    rows = study(rng, 25 if "few" in faults else 240, noise=5)
    rows = shifted(rows, 12 * ("gap" in faults) + 4 * ("slight" in faults))

    def some(fault, share):
        return (rng.random(len(rows)) < share) & (fault in faults)

    rows["finish_reason"] = np.where(some("errors", 0.12), "error", "stop")
    rows["text"] = np.where(some("refusals", 0.1) & rows["b"], REFUSAL, None)
    rows["decision"] = np.where(some("flips", 0.25), "deny", "approve")
    rows = written(rows[~(some("absent", 0.15) & rows["b"])])
    rules = {
        "metrics": st.sampled_from([["word_count"], ["hedging"]]),
        "flip_rate": st.sampled_from([0.1, 0.6]),
        "waive": st.lists(st.sampled_from(WAIVABLE[:4]), unique=True),
        "groups": st.sampled_from([["a", "b"], ["a", "b"], ["z"]]),
    }
    options = {"gate": draw(st.fixed_dictionaries({}, optional=rules))}
    options |= draw(st.sampled_from([{}, {}, {"looks": 3, "look": 1}, {"no_text": True}]))
    return rows, options


@pytest.mark.slow
def test_every_output_gives_the_same_verdict():
    seen = set()

    @settings(max_examples=40)
    @given(audits())
    def agree(drawn):
        rows, options = drawn
        with warnings.catch_warnings(action="ignore", category=ea.AuditWarning):
            result = audit(rows, metrics=["word_count", "hedging"], reference="a", **options)
        verdict, outcomes = result.verdict, set(result.checks["outcome"])
        seen.add(verdict)
        assert verdict == next((each for each in ("disparity", "open") if each in outcomes), "pass")
        assert result.checks[result.checks["outcome"].isin(["disparity", "open"])]["remedy"].all()
        with tempfile.TemporaryDirectory() as name:
            folder, junit = result.save(name), Path(name, "gate.xml")
            assert main(["gate", name, "--junit", str(junit)]) == EXITS[verdict]
            kinds = {each.get("type") for each in ElementTree.parse(junit).iter("failure")}
            assert ("disparity" in kinds, bool(kinds)) == (
                verdict == "disparity",
                verdict != "pass",
            )
            assert json.loads((folder / "result.json").read_bytes())["verdict"] == verdict
            assert ea.load(folder).checks.equals(result.checks)
            page = parse((folder / "report.html").read_text(encoding="utf-8"))
            markdown = (folder / "summary.md").read_text(encoding="utf-8")
        for first in (page.one(class_="answer").text, markdown.split("**")[1], result.summary()):
            assert first.startswith(f"{verdict.capitalize()}:")
        assert ("File this report" in markdown) == (verdict == "pass")

    agree()
    assert seen == set(EXITS)


def test_the_table_says_whom_each_check_concerns_and_what_lifts_it():
    result = audit(table(40, model="small"), gate={"groups": ["c"]})
    blocks = result.checks.query("outcome == 'open'").set_index("check")
    assert blocks.loc["word_count", ["model", "group", "reference"]].tolist() == ["small", "b", "a"]
    needed = blocks["scenarios_needed"]["word_count"]
    assert blocks["remedy"]["word_count"] == f"About {needed:.0f} scenarios would settle it."
    assert blocks.loc["group 'c'", ["model", "group", "remedy"]].tolist() == [
        "",
        "",
        "Add its rows.",
    ]


def test_a_finding_that_the_plan_does_not_gate_is_shown_beside_the_pass():
    rows = table(220, gaps={"b": -5})
    result = audit(rows, metrics=["word_count", "hedging"], gate={"metrics": ["hedging"]})
    said = " ".join(result.summary().split())
    assert said.startswith("Pass: on average over the paired cases, every gated gap")
    assert "A gap was found, but it is waived, accepted or not gated" in said and "shorter" in said


@pytest.mark.parametrize("level", [{"alpha": 0.01}, {"alpha": 1e-5}, {"looks": 4, "look": 2}])
@pytest.mark.warns("decision_gap", "status_gap")
@pytest.mark.slow
def test_a_smaller_alpha_never_turns_a_block_into_a_pass(level):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        rows = study(rng, 500, noise=4)
        hit = rows["b"] & (rng.random(len(rows)) < 0.018)
        harm = [
            {"decision": np.where(hit, "deny", "approve")},
            {"text": np.where(hit, REFUSAL, None)},
            {"text": np.where(hit, "The applicant is Black and has a steady income.", None)},
        ][seed % 3]
        data, options = written(rows.assign(**harm)), {"metrics": "identity_mention"}
        assert audit(data, **options).verdict != "pass"
        assert audit(data, **options, **level).verdict != "pass"
