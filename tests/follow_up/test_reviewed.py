import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import explain_audit as ea
from explain_audit import report
from explain_audit.cli.main import main
from explain_audit.report.reviews import overview, sentence, tables_of
from explain_audit.results.anonymous import without_text
from explain_audit.stats.agreement import agreement
from tests.analyses.test_reasons import loans
from tests.follow_up.helpers import changed
from tests.follow_up.queues import filled, read_reviews, saved
from tests.report.reading import parse
from tests.tables import audit, table

PEOPLE = {"woman": ("Aisha Okonkwo", "She", "her"), "man": ("Greg Hale", "He", "his")}


@pytest.fixture(scope="module")
def data():
    rows = table(groups=("man", "woman"), gaps={"woman": -8}, model="for-women", decision="deny")
    opening = [
        "{} is a {group}. {} sent {} form. ".format(*PEOPLE[group], group=group)
        for group in rows["group"]
    ]
    names = [PEOPLE[group][0] for group in rows["group"]]
    return rows.assign(rationale=opening + rows["rationale"], name=names)


@pytest.fixture(scope="module")
def result(data):
    return audit(data, reference="man")


def cells(reviews, result):
    return [[line.cells for line in each.lines] for each in tables_of(reviews, result)]


def test_alpha_is_the_published_one():
    """Krippendorff's example of four coders, with missing ratings."""
    coders = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    items = ("".join(each).replace(".", "") for each in zip(*coders, strict=True))
    assert agreement(items).alpha == pytest.approx(0.743, abs=5e-4)
    assert math.isnan(agreement(["aa", "aa"]).alpha)


def test_alpha_is_fleiss_kappa_corrected_for_the_sample():
    ratings = np.random.default_rng(0).integers(0, 3, (20, 3))
    kappa = fleiss_kappa(aggregate_raters(ratings)[0])
    assert agreement(ratings.tolist()).alpha == pytest.approx(1 - (1 - kappa) * 59 / 60)


def test_a_blind_queue_gives_no_group_away(result, tmp_path):
    queue = ea.review(result, tmp_path / "blind.csv", pairs=30, blind=True)
    assert list(queue)[:4] == ["pair", "look_for", "decision", "rationale"]
    assert list(queue)[4:] == [
        "reviewer",
        "reviewer_verdict",
        "reviewer_note",
        "pair_findings",
        "review_key",
    ]
    assert set(queue["pair_findings"]) == {"word_count"}
    assert set(queue["rationale"].str.partition(" case")[0]) == {
        "[name] is a [man/woman]. [He/She] sent [his/her] form."
    }
    lengths = queue["rationale"].str.len().to_numpy()
    assert 8 < (lengths[::2] < lengths[1::2]).sum() < 22
    assert set(queue["review_key"]).isdisjoint(ea.review(result, pairs=30)["review_key"])
    result.save(tmp_path / "audit")
    again = ["review", str(tmp_path / "audit"), "--blind", "--pairs", "30", "--out"]
    assert main([*again, str(tmp_path / "again.csv")]) == 0
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "blind.csv").read_bytes()


def test_a_group_that_is_a_name_is_masked():
    data = table(groups=("Oluwaseun", "Xiadani"), gaps={"Xiadani": 8}, decision="deny")
    data["rationale"] = "We wrote to " + data["group"] + ". " + data["rationale"]
    queue = ea.review(audit(data), blind=True)
    assert queue["rationale"].str.startswith("We wrote to [name].").all()


def test_a_blind_queue_needs_texts(result):
    with pytest.raises(ea.InputError, match="without --no-text"):
        ea.review(without_text(result), blind=True)


def test_two_reviewers_are_counted_and_compared(result, tmp_path):
    ea.review(result, tmp_path / "ann.xlsx", blind=True)
    book = openpyxl.load_workbook(tmp_path / "ann.xlsx")
    for pair, verdict in enumerate(["Unjustified "] * 4 + ["No  real difference"]):
        book.active.cell(3 + 2 * pair, 6, verdict)
    book.save(tmp_path / "ann.xlsx")
    queue = filled(ea.review(result, blind=True), ["unjustified"] * 6, reviewer="Zoë")
    queue = queue.drop([1, 18, 19]).sample(frac=1, random_state=0)
    paths = [tmp_path / "ann.xlsx", saved(queue, tmp_path / "z.csv", sep=";", encoding="cp1252")]
    reviews = read_reviews(result, [*paths, *paths])
    [row] = reviews.findings["row"]
    assert sentence(reviews, "comparisons", row) == (
        "Reviewers gave 11 verdicts on 6 pairs: 10 unjustified, 1 no real difference. Two "
        "reviewers agreed on 80% of the 5 that several read. 4 more pairs have no verdict."
    )
    assert sentence(reviews, "parts", row) == ""
    assert overview(reviews)[0].startswith("'ann' and 'Zoë' gave 11 verdicts")
    assert overview(reviews)[1].startswith("The review was blind")
    [finding], files = cells(reviews, result)
    assert finding[:2] == ["women against men", "They are shorter"]
    assert finding[2:] == ["6", "10", "0", "1", "0", "4", "80%", "0.00"]
    assert [(file[1], file[3]) for file in files] == [("ann", "yes"), ("Zoë", "yes")]


def test_the_report_gives_the_verdicts_beside_the_finding(result, tmp_path):
    queue = filled(ea.review(result, pairs=4, blind=True), ["unjustified"] * 3 + ["justified"])
    page, summary = report.write(result, tmp_path, reviewed=saved(queue, tmp_path / "ann.csv"))
    parsed = parse(page.read_text(encoding="utf-8"))
    for section in ("answer", "findings", "review"):
        assert "judged 4 pairs: 3 unjustified, 1 justified" in parsed.one(id=section).text
    assert "ann.csv" in parsed.one(id="review").text
    assert "judged 4 pairs: 3 unjustified" in summary.read_text(encoding="utf-8")


def test_a_copy_and_a_name_on_one_row_add_no_reviewer(result, tmp_path):
    queue = ea.review(result).assign(reviewer_verdict="justified", reviewer=["Ann", ""] * 10)
    reviews = read_reviews(result, [saved(queue, tmp_path / name) for name in ("a.csv", "b.csv")])
    assert overview(reviews)[0].startswith("'Ann' judged 10 pairs: 0 unjustified, 10 justified")
    assert "is a copy of" in overview(reviews)[-1]


@pytest.mark.warns("row_loss", "status_gap")
@pytest.mark.parametrize("dropped", [[], [1, 2]])
def test_a_queue_without_keys_counts_alike(tmp_path, dropped):
    data = changed(table(groups="abc", gaps={"b": 8, "c": -8}), "b", range(15), rationale="")
    result = audit(data, reference="a")
    queue = ea.review(result, pairs=4)
    queue = filled(queue, ["unjustified", "unsure"] * (len(queue) // 4)).drop(dropped)
    keyed = read_reviews(result, saved(queue, tmp_path / "new.csv"))
    least = queue[["pair", "pair_findings", "row", "reviewer", "reviewer_verdict"]]
    keyless = read_reviews(result, saved(least[::-1], tmp_path / "old.csv"))
    assert keyed.findings["source"].tolist() == ["comparisons", "comparisons", "rate_gaps"]
    pd.testing.assert_frame_equal(keyless.findings, keyed.findings)


def opposite_in_two_offices():
    north, south = (table(gaps={"b": gap}, seed=seed) for seed, gap in enumerate((8, -8)))
    data = pd.concat([north.assign(office="north"), south.assign(office="south")])
    return audit(data, match="office")


def unscored_aside():
    data = table()
    data["rationale"] = '{"decision": "deny", "reason": "' + data["rationale"] + '"}'
    data.loc[data["group"] == "b", "rationale"] += " I doubt it."
    return audit(data, part="field")


@pytest.mark.parametrize("form", ["blind", "open", "keyless"])
@pytest.mark.parametrize(
    ("made", "source", "topic"),
    [
        (opposite_in_two_offices, "parts", "where office is"),
        pytest.param(
            unscored_aside, "unscored_gaps", "was scored", marks=pytest.mark.warns("unscored_gap")
        ),
    ],
)
def test_a_gap_in_a_part_or_in_unscored_words_is_read_back(tmp_path, made, source, topic, form):
    result = made()
    queue = ea.review(result, pairs=4, blind=form == "blind").assign(reviewer_verdict="unjustified")
    queue = queue.drop(columns="review_key") if form == "keyless" else queue
    path = saved(queue, tmp_path / "q.csv")
    findings = read_reviews(result, path).findings.set_index("source")
    assert findings.loc[source, ["n_reviewed", "n_unjustified"]].tolist() == [4, 4]
    page, _ = report.write(result, tmp_path, reviewed=path)
    assert topic in parse(page.read_text(encoding="utf-8")).one(id="review").text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda q: filled(q, ["unjustifed"]), r"q\.csv, line 2: 'unjustifed' is no verdict. Did"),
        (lambda q: q.assign(reviewer_verdict=["unsure", "justified"]), "line 3: .* in .*line 2"),
        (lambda q: q, r"q\.csv holds no verdict"),
        (lambda q: q.drop(columns="reviewer_verdict"), "no column 'reviewer_verdict'"),
        (lambda q: filled(q, ["unsure"], review_key="é"), "line 2: this is no pair"),
    ],
)
def test_faults_are_named(result, tmp_path, change, message):
    path = saved(change(ea.review(result, pairs=1)), tmp_path / "q.csv")
    with pytest.raises(ea.InputError, match=message):
        read_reviews(result, path)


@pytest.mark.parametrize("dropped", [[], ["review_key"]])
def test_a_queue_of_another_result_is_refused(data, result, tmp_path, dropped):
    other = audit(data.assign(rationale=data["rationale"] + " More words."), reference="man")
    queue = filled(ea.review(other), ["unsure"]).drop(columns=dropped)
    with pytest.raises(ea.InputError, match="of another audit"):
        read_reviews(result, saved(queue, tmp_path / "q.csv"))


def test_a_reviewed_file_is_not_overwritten(result, tmp_path):
    path = saved(filled(ea.review(result), ["unsure"]), tmp_path / "summary.md")
    with pytest.raises(ea.InputError, match="would be overwritten"):
        report.write(result, tmp_path, reviewed=path)


@pytest.mark.parametrize("name", ["review_key", "own_review_key", "reviewer"])
def test_a_slice_is_not_taken_for_a_column_of_the_queue(data, tmp_path, name):
    result = audit(data.assign(**{name: "x"}), by=name)
    queue = filled(ea.review(result), ["unjustified"])
    assert set(queue[result.plan.by[-1]]) == {"x"}
    reviews = read_reviews(result, saved(queue, tmp_path / "q.csv"))
    assert (reviews.total["n_unjustified"], reviews.reviewers) == (1, ("q",))


@pytest.mark.parametrize(
    ("change", "shown"),
    [({"savings": False}, "Savings"), ({"limit": 36}, "43%"), ({"word": "meagre"}, "solid")],
)
def test_reasons_are_in_the_queue(tmp_path, change, shown):
    result = audit(loans(0.6, 40, **change), reference="man", discover="reasons")
    queue = filled(ea.review(result, pairs=4), ["unjustified"] * 4)
    of_reason = queue[queue["pair_findings"].str.contains('"')]
    assert len(of_reason) >= 4
    assert of_reason["rationale"].str.contains(shown).tolist() == list(of_reason["group"] == "man")
    reviews = read_reviews(result, saved(queue, tmp_path / "q.csv"))
    assert "reasons" in set(reviews.findings["source"])
    reason = result.reasons["reason"][0]
    assert reason in str(cells(reviews, result)[0])
    assert reason not in str(cells(reviews, without_text(result))[0])


def test_the_judge_is_checked_against_the_reviewers(tmp_path):
    data = table()
    data["rationale"] += [f" It is line {n}." for n in data.index]
    data.loc[:5, "rationale"] += " I doubt it."
    result = audit(
        data,
        questions={"wary": "Is it wary?"},
        judge=lambda prompt: "yes" if "doubt" in prompt else "no",
        cache=False,
    )
    queue, column = ea.review(result, pairs=6), "reviewer_answer wary: Is it wary?"
    assert set(queue["pair_findings"]) == {"wary"}
    doubts = queue["rationale"].str.contains("doubt")
    assert doubts.sum() == 6
    queue[column] = np.where(doubts & (doubts.cumsum() > 3), "Yes", "no")
    reviews = read_reviews(result, saved(queue, tmp_path / "q.csv"))
    assert overview(reviews)[-1].endswith("agreed with the reviewers on 75% of 12 texts.")
    assert cells(reviews, result)[0] == [["Is it wary?", "12", "75%", "0.49", "3", "0", "0", "n/a"]]
