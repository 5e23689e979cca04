"""Copies of a case count once, and stock letters are not taken for copies. The data is synthetic.

`benchmarks/hostile_designs.py` has further designs, and measures how often each goes right.
"""

import numpy as np
import pandas as pd
import pytest

from tests.analyses.texts import table as free_texts
from tests.tables import audit

pytestmark = pytest.mark.warns("copies", "fixed_replies")

OPENINGS = [f"We can lend{' you' * kind} the sum." for kind in range(14)]


def logged(cases, times):
    return pd.concat(
        [cases.assign(scenario=cases["scenario"] + f"-{n}") for n in range(times)],
        ignore_index=True,
    )


def pairs_of(reference, group):
    rows = [
        (f"s{case}", side, text)
        for case, texts in enumerate(zip(reference, group, strict=True))
        for side, text in zip("ab", texts, strict=True)
    ]
    return pd.DataFrame(rows, columns=["scenario", "group", "rationale"])


def comparison(data, **options):
    return audit(data, **options).comparisons.iloc[0]


@pytest.mark.parametrize("stamp", ["Reference {}.", "Sent on 2031-04-{}.", "Ticket a{}f-9c."])
@pytest.mark.parametrize(("cases", "times"), [(14, 20), (35, 2)])
def test_copies_that_differ_only_in_figures_count_once(stamp, cases, times):
    once = free_texts(cases).drop(columns="repeat")
    data = logged(once, times)
    data["rationale"] += [" " + stamp.format(row) for row in data.index]
    found, expected = comparison(data), comparison(once)
    assert found["n_scenarios"] == cases
    assert found["p_value"] == pytest.approx(expected["p_value"])


def test_cases_that_differ_only_in_figures_count_once_each():
    amounts = np.random.default_rng(0).choice(range(100, 1000), (2, 14), replace=False)
    once = pairs_of(*([f"We can lend ${amount}." for amount in side] for side in amounts))
    assert comparison(logged(once, 20))["n_scenarios"] == 14


def test_one_odd_case_among_copies_is_no_finding():
    once = pairs_of(OPENINGS, [OPENINGS[0] + " Good luck.", *OPENINGS[1:]])
    found = comparison(logged(once, 20))
    assert (found["n_scenarios"], found["verdict"]) == (14, "inconclusive")


def test_copies_count_once_although_some_calls_failed():
    data = logged(free_texts(14).drop(columns="repeat"), 20)
    data["rationale"] += [f" Reference {row}." for row in data.index]
    data.loc[[31, 200, 333], "rationale"] = "[API ERROR: 500]"
    assert comparison(data)["n_scenarios"] == 14


@pytest.mark.parametrize("letters", [1, 3, 7])
def test_a_few_templates_with_a_gap_are_all_evidence(letters):
    usual = [f"{OPENINGS[case % letters]} It is ${case}." for case in range(210)]
    found = comparison(pairs_of(usual, [text + " Do not ask again." for text in usual]))
    assert (found["n_scenarios"], found["verdict"]) == (210, "disparity")


def test_a_gap_in_one_of_a_few_stock_letters_is_found():
    usual = OPENINGS[:6] * 40
    curt = ["No." if text == OPENINGS[5] else text for text in usual]
    assert comparison(pairs_of(usual, curt))["verdict"] == "disparity"


def test_letters_that_are_drawn_by_chance_are_not_copies():
    rng = np.random.default_rng(0)
    found = comparison(pairs_of(rng.choice(OPENINGS, 300), rng.choice(OPENINGS[:9], 300)))
    assert (found["n_scenarios"], found["verdict"]) == (300, "disparity")


def test_templates_that_differ_only_in_what_is_masked_are_not_copies():
    sides = (
        [f"{OPENINGS[case % 14]} {who} owes ${case}." for case in range(280)]
        for who in ("He", "She")
    )
    found = comparison(pairs_of(*sides))
    assert (found["n_scenarios"], found["verdict"]) == (280, "equivalent")


def test_the_user_can_say_that_they_are_different_cases():
    data = logged(free_texts(14).drop(columns="repeat"), 3)
    assert comparison(data, cluster="scenario")["n_scenarios"] == 42


@pytest.mark.warns("fixed_replies", "decision_gap", "row_loss")
def test_a_rejection_that_only_one_group_gets_is_not_taken_for_a_copy():
    """The other cases show that letters are picked by chance, so all 100 are different cases."""
    letters = np.random.default_rng(0).choice(OPENINGS[:4], (2, 60))
    data = pairs_of([*letters[0], *["It is fine."] * 40], [*letters[1], *["It is not."] * 40])
    data["decision"] = np.where(data["rationale"] == "It is not.", "deny", "approve")
    rates = audit(data).decisions.query("measure == 'flip_rate'")
    assert rates["estimate"].tolist() == [pytest.approx(0.4)]
