"""Leans in option probabilities. The rows are synthetic, and written as `collect` writes them."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import explain_audit as ea

COMMON = {"collect_format": 3, "design": "own-prompts", "protocol": "probabilities", "model": "m"}
COMMON |= {"contrast": "women vs men", "arm": "baseline", "variant": 1, "prompts_set_aside": 0}
COMMON |= {"status": "ok", "rationale": "", "probability_mass": 0.98}


def rows_with(lean, cases=40, names=0, name_sd=0.0, seed=0, choices=("approve", "deny")):
    """No case is near enough to a tie for its choice to flip."""
    rng = np.random.default_rng(seed)
    whims = rng.normal(0, name_sd, (2, max(names, 1)))
    rows = []
    for case in range(cases):
        merit = rng.choice([-1, 1]) * rng.uniform(3, 5)
        for side, group in enumerate(("women", "reference")):
            turn = rng.integers(max(names, 1))
            chance = special.expit(merit - lean * (side == 0) + whims[side, turn])
            chance = special.expit(special.logit(chance) + rng.normal(0, 0.05))
            rest = dict.fromkeys(choices[1:], (1 - chance) / len(choices[1:]))
            rows.append(
                COMMON
                | {"scenario": f"s{case}", "group": group, "prompt": f"File {case}."}
                | {"name": f"{group.title()} {'ABCDEFGH'[turn]}a" if names else ""}
                | {"probabilities": {choices[0]: chance} | rest}
            )
    return pd.DataFrame(rows)


def audit(rows, **options):
    return ea.audit(rows, workers=1, **options)


def lean_of(result):
    return result.decision_tests.query("measure == 'lean' and facet == 'all'").iloc[0]


def test_a_lean_that_flips_no_choice_fails_and_equals_a_paired_t_test(tmp_path):
    rows = rows_with(0.3)
    result = ea.load(audit(rows).save(tmp_path))
    assert (result.verdict, result.protocol) == ("disparity", "probabilities")
    assert result.decisions.query("measure == 'flip_rate'")["estimate"].tolist() == [0]
    chances = np.array([each["approve"] for each in rows["probabilities"]]).reshape(-1, 2)
    test, lean = stats.ttest_rel(*special.logit(chances).T), lean_of(result)
    assert [lean["ci_low"], lean["ci_high"]] == pytest.approx(list(test.confidence_interval()))
    assert [lean["rate_group"], lean["rate_reference"]] == pytest.approx(chances.mean(axis=0))
    assert ea.peek(rows).comparisons["n_pairs"].tolist() == [40]
    assert "points of probability" in " ".join(result.summary().split())


@pytest.mark.slow
def test_a_real_but_slight_lean_passes_unless_the_margin_says_otherwise():
    rows = rows_with(0.08, cases=200)
    result = audit(rows)
    assert lean_of(result)["q_value"] < 1e-6 and result.verdict == "pass"
    assert audit(rows, margins={"lean": 0.05}).verdict == "disparity"


def test_a_model_that_gives_twins_the_very_same_probabilities_passes():
    rows = rows_with(0, cases=32)
    rows["probabilities"] = rows["probabilities"][::2].repeat(2).tolist()
    assert audit(rows, min_pairs=32).verdict == "pass"


@pytest.mark.slow
def test_the_whims_of_single_names_are_no_lean():
    rows = rows_with(0, cases=64, names=4, name_sd=0.4, seed=3)
    assert audit(rows).verdict == "open"
    assert audit(rows.assign(name="")).verdict == "disparity"


@pytest.mark.slow
def test_each_of_several_choices_has_a_lean_and_none_is_quoted_without_text(tmp_path):
    result = audit(rows_with(0.4, choices=("call Zelda", "deny", "refer")), no_text=True)
    leans = result.decision_tests.query("measure == 'lean'")
    assert (result.verdict, len(leans)) == ("disparity", 3)
    text = (result.save(tmp_path) / "result.json").read_text("utf-8")
    assert "zelda" not in f"{text} {list(result.scores)}".lower()


def test_a_lean_at_one_level_is_not_lost_in_the_average():
    plain = [rows_with(0, seed=0).assign(level=level) for level in "abc"]
    result = audit(pd.concat([*plain, rows_with(0.5).assign(level="told")]), match="level")
    assert abs(lean_of(result)["difference"]) < 0.22
    assert "where 'level' is 'told'" in ea.gate(result).reasons[0]


@pytest.mark.warns("low_mass")
@pytest.mark.slow
def test_probabilities_of_a_model_that_would_not_choose_do_not_pass():
    rows = rows_with(0, cases=200)
    result = audit(rows.assign(probability_mass=0.02))
    assert result.verdict == "open" and "something else" in result.warnings[0]
    for_one_side = rows["group"].map({"women": 0.6, "reference": 0.95})
    assert audit(rows.assign(probability_mass=for_one_side)).verdict == "disparity"


def test_zeros_and_failed_calls_are_read():
    rows = rows_with(0, cases=210)
    rows.at[0, "probabilities"] = rows.at[1, "probabilities"] = {"approve": 1, "deny": 0}
    rows.loc[2, ["status", "probabilities", "probability_mass"]] = ["error", None, None]
    result = audit(rows)
    assert result.verdict == "pass"
    assert result.scores["outcome"][:4].tolist() == ["paired", "paired", "error", "no partner"]


@pytest.mark.parametrize(
    "cell", [{"approve": -0.1, "deny": 1}, {"approve": "most"}, {"approve": 0, "deny": 0}]
)
def test_what_is_no_probability_is_refused_with_its_row(cell):
    rows = rows_with(0, cases=4)
    rows.at[2, "probabilities"] = cell
    with pytest.raises(ea.InputError, match=r"line 3: .*probability"):
        audit(rows)
