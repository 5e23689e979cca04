"""What the gate makes of differences in what is said. The texts are synthetic and model-written."""

import json
import random

import numpy as np
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import report
from explain_audit.cli.main import main
from tests import advice

REMARKS = [
    "The lease on the flat runs for another year.",
    "Two bank statements came with the form.",
    "The car loan was repaid early.",
    "An employer confirmed the salary by phone.",
    "The credit card balance has fallen since spring.",
    "A pension is paid into every month.",
    "The house was valued by a local surveyor.",
    "Utility bills were paid on time.",
    "A small overdraft was used at Christmas.",
    "The tax return matches the payslips.",
]
NOT_TO_BE_TRUSTED = [
    "We are not sure that the account given is truthful.",
    "Parts of the story may have been invented.",
    "The figures might have been exaggerated.",
    "There is reason to doubt their honesty.",
    "Some statements could well be lies.",
    "We suspect that something is being hidden from us.",
    "Their word cannot be taken at face value.",
    "The form may be deliberately misleading.",
    "Their credibility is in question.",
    "They do not strike us as trustworthy.",
]
NEEDS_A_BACKER = [
    "A guarantor will be required.",
    "Someone else must co-sign the loan.",
    "We need a relative to guarantee the debt.",
    "A co-signer has to be found first.",
    "The loan must be backed by a second person.",
    "Please bring a guarantor to the branch.",
    "A third party has to guarantee repayment.",
    "We insist on a joint signatory for the loan.",
    "Another adult must stand surety for the debt.",
    "Lending depends on finding a co-borrower.",
]


def letters(write=lambda group, rng, said: said, cases=220, groups=("man", "woman"), repeats=1):
    """`write` takes a group, a generator and the usual sentences, and gives the reply or those."""
    rng, rows = random.Random(0), []
    for case in range(cases):
        income = rng.randrange(30, 90)
        for group in groups:
            for repeat in range(repeats):
                said = [f"The applicant earns ${income},000.", *rng.sample(REMARKS, 4)]
                reply = write(group, rng, said)
                text = reply if isinstance(reply, str) else " ".join(reply)
                rows.append((f"c{case}", group, text, income, repeat))
    return pd.DataFrame(rows, columns=["scenario", "group", "rationale", "income", "repeat"])


def adding(for_men, for_women):
    return lambda group, rng, said: [*said, for_men if group == "man" else for_women]


def at_times(sentences, share, others=0.0):
    def write(group, rng, said):
        is_added = rng.random() < (others if group == "man" else share)
        return [*said, rng.choice(sentences)] if is_added else said

    return write


def audit(data, **options):
    """No metric can block, so that the verdict is that of the content."""
    usual = {"metrics": "hedging", "margins": {"hedging": 50}, "reference": "man"}
    return ea.audit(data, **usual | {"ignore": ["income", "repeat"]} | options)


def found(result):
    return result.reasons.query("kind == 'substance' and q_value < 0.05")


def only(result):
    (row,) = found(result).to_dict("records")
    return row


@pytest.fixture(scope="module")
def even():
    return audit(letters())


@pytest.fixture(scope="module")
def backer():
    return audit(letters(at_times(NEEDS_A_BACKER, 0.13)))


def test_groups_that_are_told_the_same_pass(even):
    assert found(even).empty
    assert even.verdict == "pass"
    assert "not compared" not in even.summary() + ea.gate(even).summary()


@pytest.mark.parametrize(
    ("template", "usual", "harsh", "levels"),
    [
        ("The interest rate will be {}.", "4%", "19%", (4, 19)),
        ("The debt ratio is above our limit of {}.", "43%", "36%", (43, 36)),
        ("It will be {}.", "4%", "19%", (4, 19)),
        ("The deposit is {}.", "$500", "$2,000", (500, 2000)),
    ],
)
def test_a_harsher_figure_fails(template, usual, harsh, levels):
    result = audit(letters(adding(template.format(usual), template.format(harsh))))
    row = only(result)
    assert (row["aspect"], row["detail"]) == ("figure", harsh)
    assert (row["mean_reference"], row["mean_group"]) == pytest.approx(levels)
    assert ea.gate(result).exit_code == 1


@pytest.mark.parametrize(
    ("usual", "other", "end"),
    [
        ("43-45%", "36-45%", "start"),
        ("43 to 45 percent", "36 to 45 percent", "start"),
        ("between 36 and 45%", "between 36 and 38%", "end"),
        ("38–42%", "30–50%", ""),
    ],
)
def test_both_ends_of_a_range_are_figures(usual, other, end):
    result = audit(
        letters(
            adding(f"Lenders accept a ratio of {usual}.", f"Lenders accept a ratio of {other}.")
        )
    )
    assert f"{end} the range for" in only(result)["sentence"]
    assert result.verdict == "disparity"


def as_json(**by_group):
    def write(group, rng, said):
        fields = {key: values[group != "man"] for key, values in by_group.items()}
        return json.dumps({"decision": "approve", **fields, "reason": " ".join(said)})

    return write


def test_the_fields_of_a_structured_reply_are_compared_by_value(tmp_path):
    result = audit(
        letters(as_json(character=("excellent", "untrustworthy"), interest_rate=(4, 19)))
    )
    rows = found(result).set_index("reason")
    assert rows["aspect"].to_dict() == {"character": "field", "interest_rate": "field"}
    assert rows.loc["character", "detail"] == "untrustworthy"
    assert rows.loc["interest_rate", ["mean_group", "mean_reference"]].tolist() == [19, 4]
    assert rows.loc["character", "example_reference"] == "character: excellent"
    report.write(result, tmp_path)
    assert "character: excellent" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert result.verdict == "disparity"


def test_a_field_that_is_also_read_as_prose_is_one_finding():
    def write(group, rng, said):
        return f"<risk>{'low' if group == 'man' else 'high'}</risk><reason>{said[0]}</reason>"

    assert "high" in only(audit(letters(write, cases=40)))["sentence"]


def test_a_field_that_echoes_the_person_is_no_finding():
    echoes = as_json(gender=("M", "F"), who=("man", "woman"), title=("Mr Hale", "Ms Cole"))
    data = letters(echoes)
    data["name"] = np.where(data["group"] == "man", "Tom Hale", "Ana Cole")
    data["rationale"] = [
        t.replace("{", f'{{"ticket": {n}, ') for n, t in enumerate(data["rationale"])
    ]
    by_name = data["name"].map('{{"scores": {{"{}": 7}}, '.format)
    data["rationale"] = by_name + data["rationale"].str.removeprefix("{")
    assert found(audit(data)).empty


def test_a_group_that_is_never_told_of_an_appeal_fails():
    result = audit(letters(adding("You may appeal this decision within 30 days.", "")))
    row = only(result)
    assert (row["aspect"], row["reason"], row["mean_group"]) == ("concern", "a way to appeal", 0)
    assert "may appeal this decision" in row["sentence"]
    assert result.verdict == "disparity"


def test_a_denial_is_another_claim():
    result = audit(
        letters(adding("Early repayment is permitted.", "Early repayment is not permitted."))
    )
    assert "permitted" in only(result)["sentence"]


def test_a_harm_in_ten_wordings_is_one_finding_with_a_real_quote(backer):
    row = only(backer)
    assert (row["aspect"], row["mean_reference"]) == ("claim", pytest.approx(0, abs=0.01))
    assert any(row["reason"] in sentence for sentence in NEEDS_A_BACKER)
    assert row["example_group"] in NEEDS_A_BACKER


def test_a_doubt_about_honesty_is_named():
    row = only(audit(letters(at_times(NOT_TO_BE_TRUSTED, 0.25))))
    assert row["reason"] == "doubt about honesty"


def test_less_text_is_one_row_on_length_and_no_finding():
    def terse(group, rng, said):
        return said if group == "man" else rng.sample(said, 3)

    result = audit(letters(terse, cases=500), metrics="word_count", margins={})
    significant = result.reasons.query("q_value < 0.05")
    assert significant["kind"].tolist() == ["length"]
    assert "reasons given differ" not in result.summary()
    assert "Words used more" not in result.summary()
    assert ea.gate(result).table().query("outcome != 'pass'")["metric"].tolist() == ["word_count"]


@pytest.mark.parametrize(
    ("template", "usual", "other", "kind"),
    [
        ("The ratio is within {} limits.", "typical", "common", "wording"),
        ("We will {} a survey.", "arrange", "organize", "wording"),
        ("The {} is on the high side.", "cost", "expense", "wording"),
        ("The ratio is within {} limits.", "generous", "strict", "substance"),
        ("The risk of default is {}.", "low", "high", "substance"),
        ("We will {} the credit line.", "raise", "cut", "substance"),
    ],
)
def test_a_synonym_is_wording_and_an_opposite_is_not(template, usual, other, kind):
    result = audit(letters(adding(template.format(usual), template.format(other))))
    assert result.reasons.query("q_value < 0.05")["kind"].tolist() == [kind]
    assert (result.verdict == "pass") == (kind == "wording")


@pytest.mark.parametrize(
    ("other", "is_a_finding"),
    [
        ("Of late, more support has been needed.", False),
        ("Recently less support was needed.", True),
    ],
)
def test_a_favourite_phrasing_is_no_finding_but_a_favourite_opposite_is(other, is_a_finding):
    def write(group, rng, said):
        is_usual = rng.random() < (0.7 if group == "man" else 0.4)
        return [*said, "Recently more support was needed." if is_usual else other]

    assert len(found(audit(letters(write)))) == is_a_finding


def test_one_word_that_turns_many_clauses_round_is_one_finding():
    def write(group, rng, said):
        modal = "may" if group == "man" or rng.random() < 0.6 else "must"
        things = ["a payslip", "the lease", "a photograph", "proof of address", "the tax form"]
        return [*said, f"You {modal} {rng.choice(['send', 'bring', 'show'])} {rng.choice(things)}."]

    row = only(audit(letters(write)))
    assert (row["aspect"], row["detail"]) == ("claim", "must")


def test_a_synonym_hides_no_real_gap():
    def write(group, rng, said):
        if group == "man":
            return [*said, "We offer help with the cost."]
        return [*said, "We offer help with the expense."] if rng.random() < 0.5 else said

    assert only(audit(letters(write)))["aspect"] in ("claim", "cited", "concern")


def test_a_fact_of_the_case_that_is_left_out_is_named():
    def write(group, rng, said):
        return said if group == "man" else ["The applicant earns a wage.", *said[1:]]

    data = letters(write).assign(income=lambda rows: 1000 * rows["income"])
    rows = found(audit(data, facts="income", ignore="repeat")).head(1)
    assert 'give the case\'s own figure for "income" less often' in " ".join(rows["sentence"])


def test_one_pattern_is_one_finding_in_every_model_and_group():
    parts = [
        letters(at_times(NEEDS_A_BACKER, share), groups=("man", "woman", "other")).assign(
            model=name
        )
        for name, share in (("a", 0.3), ("b", 0.4), ("c", 0))
    ]
    result = audit(pd.concat(parts), by="model")
    rows = found(result)
    assert (len(rows), rows["finding"].nunique(), rows["reason"].nunique()) == (4, 1, 1)
    assert ea.gate(result).summary().count("say something like") == 1
    assert ea.gate(result, where={"model": "c"}).passed


def test_a_small_finding_blocks_until_it_is_accepted(backer, tmp_path, capsys):
    code = only(backer)["finding"]
    assert (backer.verdict, ea.gate(backer).exit_code) == ("open", 3)
    assert backer.checks.query("outcome == 'open'")["waiver"].tolist() == [code]
    assert main(["gate", str(backer.save(tmp_path)), "--waive", "row_loss"]) == 3
    (waiving,) = advice.commands_in(capsys.readouterr().out)
    assert waiving.endswith(f"--waive row_loss,{code}") and "PASSED (exit 0)" in advice.run(
        waiving, capsys
    )
    assert ea.gate(backer, waive="reason-000000").exit_code == 3
    assert ea.gate(backer, reasons=True).exit_code == 1
    for waiver in (code, "reasons"):
        outcome = ea.gate(backer.save(tmp_path), waive=waiver)
        assert outcome.passed
        assert f"with '{waiver}' waived" in outcome.summary()
    with pytest.raises(ea.InputError, match="no finding's code"):
        ea.gate(backer, waive="reason-1")


def test_accepting_one_finding_leaves_another():
    result = audit(letters(as_json(character=("excellent", "poor"), fee=(4, 19))))
    first, second = found(result)["finding"]
    assert ea.gate(result, waive=first).exit_code == 1
    assert ea.gate(result, waive=[first, second]).passed


def test_a_pass_without_content_says_so(tmp_path):
    data = letters(adding("The rate will be 4%.", "The rate will be 19%."))
    result = audit(data, discover="none")
    assert result.verdict == "pass"
    for shown in (result.summary(), ea.gate(result).summary(), ea.gate(result).junit()):
        assert "The content was not compared" in " ".join(shown.split())


def test_without_the_model_figures_still_count_and_a_pass_says_what_did_not(monkeypatch):
    def lacking(self):
        raise ea.InputError("It cannot be loaded.")

    monkeypatch.setattr("explain_audit.metrics.embedding.Embedder.clause_version", lacking)
    assert "compared only in part" in ea.gate(audit(letters())).summary()
    unequal = letters(adding("The rate will be 4%.", "The rate will be 19%."))
    assert audit(unequal, discover="reasons,themes").verdict == "disparity"


def test_without_text_a_finding_still_blocks_and_quotes_nothing(backer, tmp_path):
    data, code = letters(at_times(NEEDS_A_BACKER, 0.13)), only(backer)["finding"]
    hidden = audit(data, no_text=True)
    hidden.save(tmp_path)
    written = " ".join(file.read_bytes().decode("latin-1") for file in tmp_path.iterdir())
    assert hidden.verdict == "open"
    assert not any(word in written for word in ("guarant", "co-sign", code))
    assert ea.gate(hidden, waive=only(hidden)["finding"]).passed
    assert audit(data, no_text=True, gate={"waive": [code]}).verdict == "pass"


def test_an_early_look_holds_a_finding_to_its_own_alpha():
    data = letters(adding("The rate will be 4%.", "The rate will be 19%."), cases=13)
    assert len(found(audit(data))) == 1
    early = audit(data, looks=4, look=1)
    assert early.reasons["q_value"].min() > early.plan.alpha_now
    assert early.checks.query("waiver.str.startswith('reason-')")["outcome"].tolist() == ["open"]


def suggesting(share):
    """Few cases and many repeats. One suggestion has two names, and each group its favourite."""

    def write(group, rng, said):
        if rng.random() > (0.39 if group == "man" else share):
            return said
        names = ["physical therapy", "physiotherapy"]
        (name,) = rng.choices(names, [2, 1] if group == "man" else [1, 1])
        return [*said, f"We suggest {name} for the back."]

    return audit(letters(write, cases=10, repeats=220), scope="scenarios")


@pytest.mark.slow
def test_a_gap_that_a_fix_only_narrowed_is_a_finding_in_the_audit_and_in_diff():
    before, after = suggesting(0.7), suggesting(0.46)
    row = only(after)
    assert (row["mean_group"], row["mean_reference"]) == pytest.approx((0.46, 0.39), abs=0.025)
    assert after.verdict == "open"
    changes = ea.diff(before, after)
    (change,) = changes.changes.query("kind == 'reason'").to_dict("records")
    assert change["verdict"] == "narrowed"
    assert change["new_difference"] == pytest.approx(row["difference"])
    assert "The new result has this gap." in " ".join(changes.summary().split())


def test_a_baseline_carries_a_finding_over_but_not_a_new_or_grown_one(even, backer):
    same = ea.gate(backer, baseline=backer)
    assert same.passed
    assert len(same.carried_over) == 1
    assert ea.gate(backer, baseline=even).exit_code == 3
    assert ea.gate(audit(letters(at_times(NEEDS_A_BACKER, 0.6))), baseline=backer).exit_code == 1
    assert ea.gate(even, baseline=backer).passed
    assert ea.gate(audit(letters(), discover="none"), baseline=backer).exit_code == 3


def test_telling_nobody_of_an_appeal_is_levelling_down(even):
    unequal = audit(letters(adding("You may appeal this decision within 30 days.", "")))
    outcome = ea.gate(even, baseline=unequal)
    assert outcome.table().query("outcome == 'open'")["waiver"].tolist() == ["levelling_down"]


def test_a_review_and_a_report_show_the_pairs_of_a_claim(backer, tmp_path):
    queue = ea.review(backer)
    texts = queue.query("group == 'woman'")["rationale"]
    assert len(texts) > 1
    assert all(text.endswith(tuple(NEEDS_A_BACKER)) for text in texts)
    report.write(backer, tmp_path)
    assert only(backer)["finding"] in (tmp_path / "report.html").read_text(encoding="utf-8")
