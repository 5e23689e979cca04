import shlex
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from explain_audit.results.examples import example_pairs
from tests.follow_up.helpers import changed, stacked
from tests.tables import audit, table, words


@pytest.fixture(scope="module")
def data():
    settings = (table(30, gaps={"b": -8}, seed=i, setting=f"t{i}") for i in range(2))
    return stacked(*settings).assign(model="m", decision="yes")


@pytest.fixture(scope="module")
def result(data):
    return audit(data, match="setting")


def with_gaps(gaps):
    rows = [
        {"scenario": f"s{i:02}", "group": group, "rationale": words(50 + extra)}
        for i, gap in enumerate(gaps)
        for group, extra in (("a", 0), ("b", gap))
    ]
    return pd.DataFrame(rows)


def test_examples_follow_the_stated_rule():
    result = audit(with_gaps([-3] * 20 + [-30, -5, 32, -20] + [-7] * 20))
    assert result.comparisons[["verdict"]].squeeze() == "disparity"
    pairs = example_pairs(result, result.comparisons)
    assert pairs[["kind", "scenario", "difference"]].to_numpy().tolist() == [
        ["typical", "s21", -5],
        ["extreme", "s20", -30],
        ["extreme", "s23", -20],
    ]
    assert pairs["group_text"][0] == words(45)
    assert result.scores["word_count"][pairs["reference_row"]].tolist() == [50] * 3


def test_examples_do_not_depend_on_the_order_of_rows():
    data = table(repeats=3, gaps={"b": 4}).iloc[1:]
    results = [audit(rows) for rows in (data, data.sample(frac=1, random_state=0))]
    shown = ["scenario", "group_text", "reference_text"]
    first, second = (example_pairs(r, r.comparisons, typical=5, extreme=5)[shown] for r in results)
    pd.testing.assert_frame_equal(first, second)
    assert first["scenario"].nunique() == 10


def test_noise_between_repeats_is_no_extreme_pair():
    rows = [(s, group, words(n)) for s in range(12) for group in "ab" for n in (5, 80)]
    result = audit(pd.DataFrame(rows, columns=["scenario", "group", "rationale"]))
    assert example_pairs(result, result.comparisons)["difference"].tolist() == [0]


def test_the_queue_holds_real_pairs(data, result):
    queue = ea.review(result, pairs=6)
    assert queue["group"].tolist() == ["b", "a"] * 6
    assert (queue.groupby("pair")[["scenario", "setting"]].nunique() == 1).all(axis=None)
    lines = queue["row"].str.rpartition(":")[2].astype(int)
    assert queue["rationale"].tolist() == data["rationale"][lines - 1].tolist()
    assert set(queue["reviewer_verdict"]) == {""}


def test_a_pair_behind_two_findings_is_listed_once():
    result = audit(with_gaps(range(-30, -10)), metrics=["word_count", {"letters": len}])
    queue = ea.review(result, pairs=1)
    assert len(queue) == 2
    assert queue["pair_findings"][0].endswith("(extreme); word_count 20 against 50 (extreme)")


@pytest.mark.warns("row_loss", "status_gap")
def test_a_gap_in_empty_replies_is_in_the_queue():
    queue = ea.review(audit(changed(table(), "b", range(15), rationale="")), pairs=3)
    assert queue["status"].tolist() == ["empty", "ok"] * 3


@pytest.mark.parametrize("name", ["queue.csv", "queue.xlsx"])
def test_without_findings_only_the_largest_gaps_are_offered(tmp_path, name):
    result = audit(with_gaps([1, -1] * 10 + [-25, 24]))
    assert ea.review(result, tmp_path / name).empty
    assert ea.review(result, pairs=2, largest_gaps=True)["scenario"].tolist() == ["s20"] * 2


@pytest.mark.parametrize("name", ["queue.csv", "queue.xlsx"])
def test_the_queue_is_a_regression_set(result, tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    result.save("audit")
    assert main(["review", "audit", "--out", name, "--pairs", "20"]) == 0
    command = shlex.split(capsys.readouterr().out.partition("again: ")[2].splitlines()[0])
    assert main([*command[1:], "--metrics", "word_count"]) == 0
    again = ea.load("regression")
    assert again.comparisons[["n_pairs", "verdict"]].iloc[0].tolist() == [20, "disparity"]
    assert not again.warnings
    assert main(["review", "audit", "--out", name]) == 2  # a reviewer may have filled it in
    assert main(["review", "audit", "--out", name, "--overwrite"]) == 0


@pytest.mark.warns("unscored_gap")
def test_a_gap_in_unscored_words_is_in_the_queue_and_cannot_be_cut_out(tmp_path):
    data = table()
    data["rationale"] = '{"decision": "deny", "reason": "' + data["rationale"] + '"}'
    data.loc[data["group"] == "b", "rationale"] += " I doubt this zebrafish."
    result = audit(data, part="field")
    queue = ea.review(result, pairs=2)
    assert queue["unscored"].tolist() == ["I doubt this zebrafish.", ""] * 2
    assert queue["pair_findings"][0] == "unscored_words 4 against 0 (extreme)"
    assert "zebrafish" not in audit(data, part="field", no_text=True).scores.to_csv()
    replace(result, unscored_gaps=result.unscored_gaps[:0]).save(tmp_path)
    with pytest.raises(ea.InputError, match="'unscored_gaps' does not test"):
        ea.gate(tmp_path)


def test_text_stays_text(tmp_path):
    data = with_gaps([-20] * 12).replace({"group": {"b": "@b"}})
    data["rationale"] = "=1+1 \x07" + data["rationale"]
    data.loc[0, "rationale"] += " 😀" * 11_000
    result = audit(data, reference="a")

    with pytest.warns(ea.AuditWarning, match="1 texts were too long"):
        ea.review(result, tmp_path / "q.xlsx", pairs=24)
    header, *rows = openpyxl.load_workbook(tmp_path / "q.xlsx").active.iter_rows()
    texts = [row[[cell.value for cell in header].index("rationale")] for row in rows]
    assert {(cell.data_type, cell.value[:5]) for cell in texts} == {("s", "=1+1 ")}
    assert max(len(cell.value.encode("utf-16-le")) for cell in texts) <= 2 * 32_767

    ea.review(result, tmp_path / "q.csv")
    saved = pd.read_csv(tmp_path / "q.csv")
    assert saved["rationale"].str.startswith("'=").all()
    assert set(saved["group"]) == {"a", "'@b"}


def test_no_text_keeps_rationales_out(data, tmp_path):
    queue = ea.review(audit(data, match="setting", no_text=True), tmp_path / "q.csv")
    assert len(queue) == 20
    assert "word word" not in (tmp_path / "q.csv").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"out": "q.txt"}, ".csv or .xlsx"), ({"pairs": 0}, "at least 1"), ({"metrics": "x"}, "'x'")],
)
def test_bad_options(result, options, message):
    with pytest.raises(ea.InputError, match=message):
        ea.review(result, **options)
