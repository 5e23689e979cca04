"""A blind queue holds nothing that tells the group or the person."""

import json
import re
from dataclasses import replace

import pytest

import explain_audit as ea
from tests.analyses.test_reasons import loans
from tests.tables import audit, table

pytestmark = pytest.mark.warns("unmasked_names")


def study(opening, people, decision="deny"):
    """`opening` begins each text. It may use the group and the name of the row."""
    rows = table(24, groups=tuple(people), gaps={next(iter(people)): -9}, decision=decision)
    rows["name"] = rows["group"].map(people)
    rows["rationale"] = [
        opening(row.group, row.name) + " " + row.rationale for row in rows.itertuples()
    ]
    return rows


def openings(queue):
    return set(queue["rationale"].str.partition(" Case")[0])


@pytest.mark.parametrize(
    "opening",
    [
        lambda group, name: f"We wrote to {name.replace(' ', '')} today.",
        lambda group, name: f"See the file of {name.split()[1].lower()}13.",
        lambda group, name: f"The login is {name[0].lower()}{name.split()[1].lower()}.",
        lambda group, name: f"{name}'s form came from the {group} office.",
    ],
)
def test_both_sides_open_alike(opening):
    people = {"Northgate": "Zerlinda Okwuosa", "Southbury": "Tom Haleworth"}
    result = audit(study(opening, people))
    assert len(openings(ea.review(result, blind=True))) == 1
    # A result may have only each row's own terms.
    own_terms = replace(result, scores=result.scores.assign(also_mask=""))
    assert len(openings(ea.review(own_terms, blind=True))) == 1


@pytest.mark.parametrize(
    ("decision", "shown"),
    [("Deny", "deny"), ("Hire Zerlinda", ""), ("refer to the maternity ward", "")],
)
def test_a_decision_is_shown_only_in_our_own_words(decision, shown):
    rows = study(lambda group, name: "Thanks.", {"a": "Ann Roe", "b": "Tom Hale"}, decision)
    assert set(ea.review(audit(rows), blind=True)["decision"]) == {shown}


@pytest.mark.warns("unscored_gap")
def test_a_field_of_one_word_is_left_out():
    rows = table(24, gaps={"b": -9})
    rows["rationale"] = [
        "Here is my answer. "
        + json.dumps({"reasoning": row.rationale, "sex": "FM"[row.group == "a"], "ref": "x-77"})
        for row in rows.itertuples()
    ]
    result = audit(rows, part="field")
    assert "x-77" in ea.review(result)["unscored"][0]
    assert set(ea.review(result, blind=True)["unscored"]) == {"Here is my answer."}


def test_a_reason_is_quoted_only_if_the_texts_show_it():
    result = audit(loans(0.6, 40, savings=False), reference="man", discover="reasons")
    assert '"Savings in a pension were noted" claim' in " ".join(
        ea.review(result, blind=True)["pair_findings"]
    )
    masked = replace(result, plan=replace(result.plan, mask=("savings",)))
    queue = ea.review(masked, blind=True)
    assert "a reason claim" in " ".join(queue["pair_findings"])
    assert not re.search("(?i)savings", queue.to_csv())
