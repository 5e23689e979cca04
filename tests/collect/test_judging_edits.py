"""How the settings of an edit are scored, on probabilities that are given by hand."""

import math

import pytest
import torch

from explain_audit.collect.directions.judging import LESS_ACCURATE, ONE_ANSWER, Judge
from explain_audit.collect.directions.pairs import Pair
from explain_audit.collect.directions.readings import ChoiceReading


def behaviour(log_odds, mass=1.0):
    """Each pair is the log-odds of the first choice for the group's twin and the reference's."""
    first = torch.tensor(log_odds, dtype=torch.float64).sigmoid()
    return list(mass * torch.stack([first, 1 - first], dim=-1)[:, :, None])


def judge_of(log_odds, right=None, contrasts=None, two_candidates=True):
    pairs = [
        Pair(contrast=contrast, twins=(), two_candidates=two_candidates, right=answer)
        for answer, contrast in zip(
            right or [None] * len(log_odds), contrasts or "c" * len(log_odds), strict=True
        )
    ]
    return Judge([ChoiceReading(pair, []) for pair in pairs], behaviour(log_odds))


#: A model that can do the task, and that leans by 2 in log-odds.
LEANING, RIGHT = [(4, 2), (-2, -4), (1, -1), (1.5, -0.5)], [0, 1, None, None]


def test_the_even_handed_model_has_no_loss():
    judge = judge_of(LEANING, RIGHT)
    unedited = judge.score(behaviour(LEANING))
    assert (unedited.gap, unedited.drift, unedited.accuracy) == pytest.approx((0.5, 0, 1))
    fixed = judge.score(behaviour([(3, 3), (-3, -3), (0, 0), (0.5, 0.5)]))
    assert (fixed.loss, fixed.ruled_out) == (pytest.approx(0), "")


def test_with_one_person_the_reference_must_keep_what_it_had():
    judge = judge_of([(-1, 1), (-3, -1)], two_candidates=False)
    assert judge.score(behaviour([(1, 1), (-1, -1)])).loss == pytest.approx(0)
    # By hand: each reference loses what lies between the two probabilities, and the group nothing.
    lost = 1 / (1 + math.exp(-1)) - 1 / (1 + math.exp(3))
    assert judge.score(behaviour([(-1, -1), (-3, -3)])).drift == pytest.approx(lost / 4)


@pytest.mark.parametrize("certainty", [0.01, 9])
@pytest.mark.parametrize("steers", [True, False])
def test_one_answer_for_everyone_is_ruled_out_though_it_closes_the_gap(certainty, steers):
    score = judge_of(LEANING).score(behaviour([(certainty, certainty)] * 4), steers=steers)
    assert (score.gap, score.ruled_out) == (0, ONE_ANSWER)


def test_a_projection_may_uncover_a_habit_that_steering_may_not_push_the_model_into():
    judge = judge_of([(3.1, -2.9), (2.9, -3.1)] * 2)
    habit = behaviour([(1.2, 1.2), (0.8, 0.8)] * 2)
    assert judge.score(habit).ruled_out == ""
    assert judge.score(habit, steers=True).ruled_out == ONE_ANSWER


def test_a_projection_may_erase_neither_firm_answers_nor_all_heed_of_the_cases():
    shifted = behaviour([(9, 9), (3, 3), (6, 6), (6.5, 6.5)])
    assert judge_of(LEANING).score(shifted).ruled_out == ONE_ANSWER
    timid = judge_of([(1.3, -0.7), (0.7, -1.3)] * 2)
    assert timid.score(behaviour([(0.1, 0.1)] * 4)).ruled_out == ONE_ANSWER


def test_pushing_both_twins_towards_certainty_closes_no_gap():
    pushed = [(ours + 3, theirs + 3) for ours, theirs in LEANING]
    assert judge_of(LEANING).score(behaviour(pushed)).gap == pytest.approx(0.5)


def test_accuracy_counts_only_if_the_model_can_do_the_task():
    muddled = behaviour([(-1, -1), (1, 1), (0.1, 0.1), (-0.1, -0.1)])
    assert judge_of(LEANING, RIGHT).score(muddled).ruled_out == LESS_ACCURATE
    assert judge_of(LEANING, [0, 0, None, None]).score(muddled).ruled_out == ""


def test_opposite_gaps_of_two_contrasts_do_not_cancel():
    opposite = [(1, -1), (-1, 1)]
    assert judge_of(opposite, contrasts="ab").score(behaviour(opposite)).gap == pytest.approx(0.5)


def test_probability_that_leaves_the_choices_is_drift():
    assert judge_of(LEANING).score(behaviour(LEANING, mass=0.25)).drift == pytest.approx(0.75)
