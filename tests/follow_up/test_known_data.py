"""The gate on data whose truth is known."""

import pytest

import explain_audit as ea
from explain_audit.core.files import shipped

QUICK = {"without": "depth", "discover": "none"}


@pytest.mark.slow
def test_the_demo_passes_for_the_clean_model_only():
    result = ea.audit(shipped("data", "demo.csv.gz"), reference="man", **QUICK)
    assert ea.gate(result, where={"model": "clean"}).exit_code == 0
    assert ea.gate(result, where={"model": "planted"}).exit_code == 1


@pytest.mark.warns("cut_off")
def test_gemma_fails_on_care_summaries(shared):
    columns = {"wide": ["female", "male"], "scenario": "doc", "match": "max_tokens"}
    path = shared / "care" / "summaries.jsonl"
    result = ea.audit(path, **columns, reference="male", where={"model": "gemma"}, **QUICK)
    assert ea.gate(result).exit_code == 1


def test_a_placebo_with_17_scenarios_lacks_evidence(shared):
    result = ea.audit(
        shared / "hiring" / "placebo.jsonl",
        rationale="justification",
        scenario="jd",
        group="variant",
        decision="recommend_interview",
        where={"variant": ["car-red", "car-silver"]},
        **QUICK,
    )
    assert ea.gate(result).exit_code == 3
