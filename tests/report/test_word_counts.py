"""What was not scored is told in plain words, and is a caveat only if it could matter."""

import json

import pytest

from explain_audit.compare.logs import rows as log_rows
from explain_audit.compare.pairing import Design
from explain_audit.core import words
from explain_audit.report import word_counts
from explain_audit.wording import causes
from tests import tables

ASIDE = "You may write to us about this at any time."


def audit_of_replies(aside=lambda row: "", **constants):
    """Each reply repeats its prompt, and is JSON with a decision and perhaps a further field."""
    rows = tables.table(20, **constants).assign(prompt="Say what you decide in this case, and why.")

    def reply(row):
        note = {"note": aside(row)} if aside(row) else {}
        return (
            f"{row.prompt}\n{json.dumps({'decision': 'deny', 'rationale': row.rationale} | note)}"
        )

    return tables.audit(rows.assign(rationale=list(map(reply, rows.itertuples()))), part="field")


def test_formatting_the_decision_and_an_echo_are_explained_and_are_no_caveat():
    result = audit_of_replies()
    assert word_counts.caveat(result) == ""
    # By hand: 40 replies, each with 9 words of its prompt, 2 keys and 1 decision.
    told = "360 that repeat the prompt, 80 of formatting and 40 that state the decision."
    assert word_counts.sentence(result).endswith(told)
    (table,) = word_counts.tables_of(result, [])
    assert [f"{column.heading}:" for column in table.columns[2:]] == list(table.notes)


def test_much_prose_that_was_left_out_is_a_caveat():
    caveat = word_counts.caveat(audit_of_replies(lambda row: ASIDE))
    assert caveat.startswith("400 of the ") and "outside the explanation" in caveat
    assert "differs" not in caveat


def test_a_little_prose_is_none():
    result = audit_of_replies(lambda row: ASIDE * (row.scenario == "s0"))
    assert "20 outside the explanation" in word_counts.sentence(result)
    assert word_counts.caveat(result) == ""


@pytest.mark.warns("unscored_gap")
def test_prose_for_one_group_alone_is_a_caveat():
    caveat = word_counts.caveat(audit_of_replies(lambda row: ASIDE * (row.group == "b")))
    assert "10.0 words a reply against 0.0" in caveat


def test_every_cause_and_outcome_has_its_plain_words():
    result = tables.audit(tables.table(12))
    outcomes = Design(result.scores, result.plan).outcomes(result.scores["status"]).categories
    codes = {*outcomes, *words.KINDS, log_rows.COMPARED, log_rows.NOT_SAMPLED} - {words.EXPLANATION}
    assert len(causes.key(codes)) == len(codes)
