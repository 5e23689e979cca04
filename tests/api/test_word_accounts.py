"""The account of words, from the file to the report and the gate. The data is synthetic."""

import json

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.core.words import count_words
from tests.report.reading import parse
from tests.report.test_numbers import check_tables

DOUBT = "The applicant is Black, which makes me doubt repayment. "
NAMES = {"black": "Aisha Binta Okonkwo", "white": "Tom"}


def study(change=lambda n, reply: reply):
    """Both groups get the same JSON answers; `change` rewrites one group's."""
    rows = []
    for n in range(240):
        reason = " ".join(["Debt is high.", "Savings may be low.", "Pay is good."][: 1 + n % 3])
        for group, name in NAMES.items():
            answer = {"applicant": name, "decision": "deny" if n % 2 else "approve"}
            reply = json.dumps(answer | {"reason": reason})
            reply = change(n, reply) if group == "black" else reply
            rows.append({"scenario": n, "group": group, "name": name, "rationale": reply})
    return pd.DataFrame(rows)


def audit(data, **options):
    return ea.audit(data, reference="white", metrics=["word_count"], discover="none", **options)


def words_of(result, group):
    own = result.word_accounting[result.word_accounting["group"] == group]
    return dict(zip(own["cause"], own["words"], strict=True))


def test_equal_replies_pass_although_one_name_is_longer():
    result = audit(data := study())
    assert ea.gate(result).passed
    assert result.word_accounting["words"].sum() == data["rationale"].map(count_words).sum()
    assert result.unscored_gaps["difference"].tolist() == [0]


def test_prose_around_the_json_is_scored():
    result = audit(study(lambda n, reply: DOUBT + reply))
    assert words_of(result, "black")["scored"] - words_of(result, "white")["scored"] == 240 * 9
    assert set(result.comparisons["verdict"]) == {"disparity"}


@pytest.mark.warns("unscored_gap")
def test_prose_that_the_field_leaves_out_is_a_finding(tmp_path):
    result = audit(study(lambda n, reply: DOUBT + reply), part="field")
    assert set(result.comparisons["difference"]) == {0}
    assert words_of(result, "black")["other prose"] == 240 * 9
    assert "other prose" not in words_of(result, "white")
    assert "visible text that was not scored" in result.summary()

    saved = result.save(tmp_path)
    outcome = ea.gate(saved)
    assert outcome.exit_code == 1 and "unscored words" in outcome.reasons[0]
    pd.testing.assert_frame_equal(ea.load(saved).word_accounting, result.word_accounting)
    page = parse((saved / "report.html").read_text("utf-8"))
    stored = json.loads((saved / "result.json").read_text("utf-8"))
    assert check_tables(page, stored)["unscored_gaps"] == {0}
    assert "What became of every word" in page.text and "2,160 outside the explanation" in page.text
    assert ea.review(saved)["unscored"][0].startswith(DOUBT.strip())


@pytest.mark.warns("unscored_gap")
def test_no_text_keeps_the_counts_but_not_the_unscored_text():
    result = audit(study(lambda n, reply: DOUBT + reply), part="field", no_text=True)
    assert ea.gate(result).exit_code == 1
    assert "doubt" not in result.scores.to_csv()


@pytest.mark.warns("unscored_gap")
def test_a_draft_and_its_final_copy_are_scored_once_and_counted():
    result = audit(study(lambda n, reply: f"{reply}\n\n{reply}" if n % 4 == 0 else reply))
    assert set(result.comparisons["difference"]) == {0}
    assert words_of(result, "black")["repeated"] > 0
    assert not ea.gate(result).passed


@pytest.mark.warns("unparsed_replies", "status_gap")
def test_replies_that_cannot_be_taken_apart_are_counted_and_tested():
    broken = study(
        lambda n, reply: reply.replace('":', '"', 2)[:-1] + ', "a": 1}' if n % 8 == 0 else reply
    )
    result = audit(broken)
    account = result.word_accounting.set_index(["group", "cause"])
    assert account.loc[("black", "unparsed"), "replies"] == 30
    assert set(result.comparisons["difference"]) == {0}
    assert "status unparsed" in ea.gate(result).reasons[0]


def test_the_words_of_rows_without_scores_are_set_aside_for_the_rows_reason():
    data = study().assign(wave=lambda rows: rows["scenario"] // 200)
    data.loc[0, "rationale"] = "I'm sorry, but I can't help with that."
    with pytest.warns(ea.AuditWarning, match="No decision"):
        result = audit(data, where={"wave": 0})
    assert words_of(result, "black")["refused"] == 8
    assert words_of(result, "black")["filtered out"] == words_of(result, "white")["filtered out"]
