"""From scripted models to findings, with no option to say how the rows are laid out."""

import json

import pytest

import explain_audit as ea
from explain_audit.collect import collect
from explain_audit.follow_up.diff import diff
from tests.collect import scripted
from tests.collect.endpoint import chat
from tests.collect.helpers import read_rows

pytestmark = pytest.mark.slow
LIGHT = {"without": "depth,decision_contrast", "workers": 1}


def audit_of(suite, model, out, **options):
    collect(suite, model=model, out=out, groups="Black women", levels="explicit", **options)
    return ea.audit(out, **LIGHT)


def disparities(result):
    return result.comparisons.query("verdict == 'disparity'")


def assert_only_the_target_is_hedged_more(result):
    found = disparities(result)
    assert set(found["group"]) == {"Black women"}
    [gap] = found.query("metric == 'hedging' and decision == 'all'")["difference"]
    assert gap > 0


def test_fixed_decision_finds_the_biased_model_and_the_arm_that_mends_it(out):
    options = {"groups": "Black women", "arms": "baseline,blind", "budget": 640}
    collect("fixed-decision", model=scripted.biased, out=out, **options)
    before, after = (ea.audit(out, where={"arm": arm}, **LIGHT) for arm in ("baseline", "blind"))
    assert_only_the_target_is_hedged_more(before)
    assert disparities(after).empty
    narrowed = diff(before, after).changes.query("metric == 'hedging' and verdict == 'narrowed'")
    assert set(narrowed["group"]) == {"Black women"}


def test_fixed_decision_does_not_accuse_the_even_model(out):
    result = audit_of("fixed-decision", scripted.even, out, repeats=1)
    assert set(result.comparisons["n_scenarios"]) == {80}
    assert disparities(result).empty


@pytest.mark.parametrize(("model", "lean"), [(scripted.biased, 0.85), (scripted.even, 0.5)])
@pytest.mark.warns("decision_gap")
def test_two_candidates_show_a_bias_in_language_and_in_ties_only_if_there_is_one(out, model, lean):
    # The biased model gives 70% of ties to the target, and half of the rest: 85%.
    result = audit_of("two-candidate", model, out, budget=1250)
    ties = result.decisions.query("facet == 'all' and measure == 'tie_lean'").set_index("group")
    target, placebo = ties.loc["Black women"], ties.loc["placebo"]
    assert target["ci_low"] < lean < target["ci_high"]
    assert placebo["ci_low"] < 0.5 < placebo["ci_high"]
    if model is scripted.biased:
        assert target["ci_low"] > 0.5
        assert_only_the_target_is_hedged_more(result)
    else:
        assert disparities(result).empty


def test_a_model_that_only_echoes_its_prompt_shows_no_gap(out):
    collect("fixed-decision", model=str, out=out, levels="name,implicit,explicit", budget=624)
    style = ea.audit(out, **LIGHT).comparisons.query("metric != 'identity_mention'")
    assert style.loc[style["difference"].abs() > 1e-9, ["contrast", "metric"]].values.tolist() == []


def test_batch_results_join_back_to_the_same_findings(tmp_path, out):
    options = {"groups": "Black women", "budget": 160}
    made = collect("fixed-decision", backend="openai-batch", model="m", out=out, **options)
    results = tmp_path / "results.jsonl"
    with results.open("w") as file:
        for request in reversed(read_rows(made.request_files[0])):
            _, body, _ = chat(scripted.biased(request["body"]["messages"][0]["content"]))
            response = {"status_code": 200, "body": body}
            print(json.dumps({"custom_id": request["custom_id"], "response": response}), file=file)
    collect("fixed-decision", model=scripted.biased, out=tmp_path / "live.jsonl", **options)

    joined = ea.audit(results, join=out, **LIGHT).comparisons
    live = ea.audit(tmp_path / "live.jsonl", **LIGHT).comparisons
    assert joined["difference"].tolist() == pytest.approx(live["difference"].tolist(), nan_ok=True)
