"""Reviews are kept with the result and add up. Each case holds in CSV and in xlsx."""

import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import report
from explain_audit.cli.main import main
from explain_audit.follow_up.review.recording import with_reviews
from explain_audit.report.reviews import overview, sentence
from tests.follow_up.queues import (
    FORMATS,
    after,
    counted,
    filled,
    on_first_rows,
    opened,
    read_reviews,
    saved,
)
from tests.report.reading import parse
from tests.tables import audit, table


@pytest.fixture(scope="module")
def data():
    rows = table(gaps={"b": -8})
    return rows.assign(rationale=rows["rationale"] + " It is " + rows["scenario"] + ".")


@pytest.fixture(scope="module")
def result(data):
    return audit(data)


@pytest.fixture(scope="module")
def queue(result):
    return ea.review(result, blind=True)


@pytest.fixture(params=FORMATS)
def hand_in(request, tmp_path, monkeypatch):
    """Save a queue under a name, in each format in turn."""
    monkeypatch.chdir(tmp_path)

    def save(rows, name="ann"):
        Path(name).parent.mkdir(exist_ok=True)
        return saved(rows, f"{name}.{request.param}")

    save.ending = request.param
    return save


def test_the_file_explains_itself_even_when_sorted(result, hand_in):
    ea.review(result, path := f"ann.{hand_in.ending}")
    rows = opened(path)
    said = list(rows)[-1]
    if hand_in.ending == "xlsx":
        said = "\n".join(pd.read_excel(path, "How to review").iloc[:, 0])
    for verdict in ("unjustified", "justified", "no real difference", "unsure"):
        assert f"\n{verdict}: " in said
    assert rows["look_for"].str.contains("are shorter than those for").all()
    rows = filled(rows, ["unsure"] * 3).sort_values("rationale")
    assert counted(read_reviews(result, hand_in(rows))) == [0, 0, 0, 3]


def test_unsure_and_no_real_difference_are_told_apart(result, queue, hand_in):
    unsure = read_reviews(result, hand_in(filled(queue, ["unsure"] * 10)))
    assert overview(unsure)[0] == (
        "'ann' judged 10 pairs: 0 unjustified, 0 justified, 0 no real difference, 10 unsure."
    )
    notes = on_first_rows(queue, ["<b>Only</b> padding."])
    path = hand_in(filled(queue, ["no real difference"] * 10, reviewer_note=notes))
    reviewed = after(result, path)
    assert sentence(reviewed.reviews, "comparisons", 0) == (
        "One reviewer judged 10 pairs: 10 no real difference."
    )
    section = parse(report.documents(reviewed)["report.html"]).one(id="review").text
    assert "<b>Only</b> padding." in section
    assert "10 no real difference" in reviewed.summary()


@pytest.mark.slow
def test_reviews_stay_and_add_up_without_their_files(result, queue, hand_in, capsys):
    result.save("audit")
    for name, verdict in (("ann", "unjustified"), ("bob", "justified")):
        path = hand_in(filled(queue, [verdict] * 4, reviewer_note=f"By {name}."), name)
        assert main(["report", "audit", "--reviewed", path]) == 0
        Path(path).unlink()
    assert main(["report", "audit"]) == 0
    ea.load("audit").save("elsewhere")
    for folder in ("audit", "elsewhere"):
        assert counted(ea.load(folder).reviews) == [4, 4, 0, 0]
        for name in ("report.html", "summary.md"):
            assert "gave 8 verdicts on 4 pairs" in Path(folder, name).read_text(encoding="utf-8")
    assert "gave 8 verdicts" in ea.load("audit")._repr_html_()

    assert main(["report", "audit", "--no-text", "--out", "shared"]) == 0
    shared = "".join(each.read_text(encoding="utf-8") for each in Path("shared").iterdir())
    assert "gave 8 verdicts" in shared
    assert "By ann" not in shared

    stale = ea.load("audit")
    assert main(["report", "audit", "--withdraw", "Carl"]) == 2
    assert "no review by 'Carl'" in capsys.readouterr().err
    assert main(["report", "audit", "--withdraw", "ANN"]) == 0
    stale.save("audit")
    assert counted(ea.load("audit").reviews) == [0, 4, 0, 0]


def test_a_second_reviewer_adds_to_the_first(result, queue, hand_in):
    first = hand_in(filled(queue, ["unjustified"] * 4))
    reviews = read_reviews(result, first, hand_in(filled(queue, ["unjustified", "unsure"]), "bob"))
    assert (reviews.reviewers, counted(reviews)) == (("ann", "bob"), [5, 0, 0, 1])
    assert (reviews.total["n_shared"], reviews.total["agreement"]) == (2, 0.5)


@pytest.mark.parametrize("blind", [False, True])
def test_a_queue_sorted_without_its_last_column_is_refused(result, hand_in, blind):
    rows = ea.review(result, blind=blind).assign(reviewer_verdict="unsure")
    for unmoved in (["review_key"], ["pair", "review_key"]):
        moved = rows.sort_values("rationale").reset_index(drop=True).assign(**rows[unmoved])
        with pytest.raises(ea.InputError, match="sorted without one of their columns"):
            read_reviews(result, hand_in(moved))


def test_one_reviewers_csv_and_xlsx_are_one(result, queue, tmp_path):
    rows = filled(queue, ["unjustified"] * 3)
    paths = [saved(rows, tmp_path / f"ann.{ending}") for ending in FORMATS]
    for reviews in (read_reviews(result, paths), read_reviews(result, *paths)):
        assert (reviews.reviewers, counted(reviews)) == (("ann",), [3, 0, 0, 0])
        assert reviews.total["n_shared"] == 0
    saved(filled(queue, ["unsure"]), paths[1])
    with pytest.raises(ea.InputError, match="Name only the later file"):
        read_reviews(result, paths)


def test_a_sheet_for_each_reviewer_is_read(result, tmp_path):
    column = list(ea.review(result, tmp_path / "team.xlsx")).index("reviewer_verdict") + 1
    book = openpyxl.load_workbook(tmp_path / "team.xlsx")
    for name, verdict in (("Ann", "unjustified"), ("Bob", "unsure")):
        sheet = book.copy_worksheet(book["Pairs"])
        sheet.title = name
        sheet.cell(2, column, verdict)
    book.save(tmp_path / "team.xlsx")
    reviews = read_reviews(result, tmp_path / "team.xlsx")
    assert (reviews.reviewers, counted(reviews)) == (("Ann", "Bob"), [1, 0, 0, 1])


def test_two_reviewers_stacked_in_one_table_are_read(result, queue, hand_in):
    rows = pd.concat(filled(queue, ["unsure"], reviewer=name) for name in ("Ann", "Bob"))
    assert read_reviews(result, hand_in(rows)).reviewers == ("Ann", "Bob")


def test_a_later_file_corrects_its_reviewer_only(result, queue, hand_in):
    both = after(
        result,
        hand_in(filled(queue, ["unjustified"] * 3, reviewer="Ann"), "first"),
        hand_in(filled(queue, ["unjustified"] * 2, reviewer="Bob"), "bob"),
    )
    other_file = hand_in(filled(queue, ["justified"], reviewer="ann "), "second")
    corrected, remarks = with_reviews(both, other_file)
    assert counted(corrected.reviews) == [4, 1, 0, 0]
    assert remarks[0].endswith("That corrects 1 earlier verdict.")
    assert with_reviews(corrected, other_file)[0].review_log == corrected.review_log
    emptied = hand_in(filled(queue, ["unsure"], reviewer="Ann"), "first")
    assert counted(after(both, emptied).reviews) == [2, 0, 0, 1]


def test_namesakes_without_a_name_do_not_replace_each_other(result, queue, hand_in):
    paths = [hand_in(filled(queue, [v]), f"{v}/review") for v in ("unsure", "justified")]
    assert read_reviews(result, paths).reviewers == ("justified/review", "unsure/review")
    with pytest.raises(ea.InputError, match="Write a name in the column 'reviewer'"):
        read_reviews(result, *paths)


@pytest.mark.slow
def test_reviews_outlive_another_run_by_their_content(data, result, hand_in):
    rows = ea.review(result).assign(reviewer_verdict="unjustified")
    result.save("audit")
    report.write(result, "audit", reviewed=hand_in(rows))

    def again(changed):
        return ea.load(audit(changed).save("audit")).reviews

    shuffled = data[data["scenario"] != rows["scenario"][0]].sample(frac=1, random_state=0)
    reviews = again(shuffled)
    assert (counted(reviews), reviews.n_not_applying) == ([9, 0, 0, 0], 1)
    # A queue that was out with its reviewer meanwhile can still be read.
    assert counted(read_reviews(ea.load("audit"), hand_in(rows.assign(reviewer="Bob"))))[0] == 18

    reviews = again(data.assign(group=data["group"].map({"a": "b", "b": "a"})))
    assert (counted(reviews), reviews.n_not_applying) == ([0, 0, 0, 0], 10)
    assert "10 pairs are kept but do not apply" in Path("audit/summary.md").read_text("utf-8")
    assert counted(again(data)) == [10, 0, 0, 0]


@pytest.mark.slow
def test_a_result_in_memory_finds_the_folder_that_it_was_saved_in(data, queue, tmp_path):
    result = audit(data, metrics=["word_count", {"letters": len}])
    path = saved(filled(queue, ["unsure"]), tmp_path / "ann.csv")
    report.write(result, result.save(tmp_path / "audit"), reviewed=path)
    _, summary = report.write(result, tmp_path / "audit")
    assert counted(ea.load(tmp_path / "audit").reviews) == [0, 0, 0, 1]
    assert "1 unsure" in summary.read_text(encoding="utf-8")


@pytest.mark.slow
def test_no_note_is_kept_without_text(data, result, queue, tmp_path):
    path = saved(filled(queue, ["unsure"], reviewer_note="Zebrafish."), tmp_path / "ann.csv")
    hidden = audit(data, no_text=True)
    report.write(hidden, hidden.save(tmp_path / "hidden"), reviewed=path)
    assert counted(ea.load(tmp_path / "hidden").reviews) == [0, 0, 0, 1]
    assert not any(b"Zebrafish" in each.read_bytes() for each in (tmp_path / "hidden").iterdir())

    report.write(result, result.save(tmp_path / "plain"), reviewed=path)
    with pytest.raises(ea.InputError, match="holds reviewers' notes"):
        hidden.save(tmp_path / "plain")
    assert ea.load(tmp_path / "plain").reviews.notes["note"][0] == "Zebrafish."


@pytest.mark.parametrize(
    ("stored", "message"),
    [('{"reviews_format": 1, "entr', "cannot be read"), ('{"reviews_format": 2}', "Upgrade")],
)
def test_reviews_that_cannot_be_read_are_never_overwritten(result, tmp_path, stored, message):
    (tmp_path / "reviews.json").write_text(stored)
    with pytest.raises(ea.InputError, match=message):
        result.save(tmp_path)
    assert [each.read_text() for each in tmp_path.iterdir()] == [stored]


def test_the_stored_file_states_its_format(result, queue, tmp_path):
    log = after(result, saved(filled(queue, ["unsure"]), tmp_path / "ann.csv")).review_log
    stored = json.loads(log.written())
    assert stored["reviews_format"] == 1
    assert stored["entries"][0]["judgements"][0]["verdict"] == "unsure"
