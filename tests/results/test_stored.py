"""What each release stored opens whole. The releases wrote these files, from synthetic rows.

`first-release` is of bffd91a and `second-release` of 624cb09. The verdicts in the queues are made
up, and the counts and exit codes expected here are those that 624cb09 gave. The files must never
be rewritten.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import explain_audit as ea
from explain_audit import report
from explain_audit.cli.main import main
from explain_audit.collect import collect
from explain_audit.core.files import sha256
from explain_audit.results.anonymous import without_text
from tests.follow_up.queues import opened, read_reviews, saved

STORED = Path(__file__).parents[1] / "stored"
FIRST, SECOND = "first-release", "second-release"

#: Each result's exit code at the gate, and its columns whose names have since been reserved.
RESULTS = {
    "result-1": (1, {}),
    f"{FIRST}/result": (1, {"flag": "by_flag"}),
    f"{FIRST}/mean-only": (1, {}),
    f"{SECOND}/result": (1, {"unit": "match_unit"}),
    f"{SECOND}/no-text": (1, {"unit": "match_unit"}),
    f"{SECOND}/taken-names": (
        1,
        {
            "reason": "by_reason",
            "agency": "by_agency",
            "review_key": "by_review_key",
            "unit": "match_unit",
        },
    ),
}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))


def manifest(folder):
    return json.loads(Path(folder, "result.json").read_text(encoding="utf-8"))


def rewrite(folder, stored):
    Path(folder, "result.json").write_text(json.dumps(stored), encoding="utf-8")


def page(result):
    return report.documents(result)["report.html"]


@pytest.mark.parametrize("folder", RESULTS)
def test_every_stored_value_is_kept(folder):
    stored, result, new_names = manifest(folder), ea.load(folder), RESULTS[folder][1]
    for name, types in stored["column_types"].items():
        if not stored[name]:
            assert getattr(result, name).empty
            continue
        expected = pd.DataFrame(stored[name]).astype(types)
        leading = set(list(types)[: len(result.plan.by)]).intersection(stored["plan"]["by"])
        expected = expected.rename(columns={c: new_names.get(c, c) for c in leading})
        expected = expected.replace({"part_column": new_names})
        assert_frame_equal(getattr(result, name)[list(expected)], expected, check_exact=True)

    expected = pd.read_parquet(f"{folder}/scores.parquet").rename(columns=new_names)
    scores = result.scores
    if "<reply>" in scores:
        scores = scores.assign(rationale=scores["<reply>"]).drop(columns="<reply>")
    assert_frame_equal(scores, expected, check_exact=True)

    columns = {k: [new_names.get(c, c) for c in stored["plan"][k]] for k in ("by", "match")}
    assert (stored["plan"] | columns).items() <= result.plan.to_json().items()
    assert stored["provenance"].items() <= result.provenance.items()
    messages = [notice["message"] for notice in stored["notices"]]
    assert [notice.message for notice in result.notices][: len(messages)] == messages


@pytest.mark.parametrize("folder", RESULTS)
def test_every_command_takes_it(folder):
    assert main(["gate", folder]) == RESULTS[folder][0]
    assert main(["report", folder, "--out", "pages"]) == 0
    assert main(["report", folder, "--no-text", "--out", "shared"]) == 0
    assert main(["review", folder, "--largest-gaps", "--out", "again.csv"]) == 0
    assert len(pd.read_csv("again.csv")) > 0
    assert set(ea.diff(folder, folder).changes["change"].dropna()) == {0}
    if (csv := Path(folder, "comparisons.csv")).exists():
        assert sha256(csv) in Path("pages/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("folder", RESULTS)
def test_it_is_converted_only_once(folder):
    result = ea.load(folder)
    again = ea.load(result.save("again"))
    for name in ("comparisons", "parts", "reasons", "scores"):
        assert_frame_equal(getattr(again, name), getattr(result, name), check_column_type=False)
    assert (again.notices, again.plan, again.method) == (result.notices, result.plan, result.method)
    assert ea.gate(again).summary() == ea.gate(result).summary()


OF_FIRST = [("comparisons", 0, 2), ("comparisons", 8, 2)]
FINDINGS = [*(("comparisons", n) for n in (0, 2, 3)), ("parts", 1), ("parts", 5), ("reasons", 0)]
OF_OPEN = [(*each, n) for each, n in zip(FINDINGS, (2, 0, 2, 2, 0, 1), strict=True)]
OF_BLIND = [(*each, n) for each, n in zip(FINDINGS, (1, 1, 1, 1, 1, 2), strict=True)]
OF_TAKEN_NAMES = [
    *(("comparisons", row, upheld) for row, upheld in enumerate((2, 0, 2, 1))),
    ("parts", 1, 1),
    ("reasons", 0, 1),
]
OF_NO_TEXT = [("comparisons", 0, 2), ("comparisons", 1, 2), ("parts", 1, 0)]


@pytest.mark.parametrize(
    ("release", "folder", "queue", "upheld"),
    [
        (FIRST, "result", "queue.csv", OF_FIRST),
        (FIRST, "result", "queue.xlsx", OF_FIRST),
        (SECOND, "result", "open.csv", OF_OPEN),
        (SECOND, "result", "open.xlsx", OF_OPEN),
        (SECOND, "result", "blind.csv", OF_BLIND),
        (SECOND, "result", "blind.xlsx", OF_BLIND),
        (SECOND, "taken-names", "taken-names.csv", OF_TAKEN_NAMES),
        (SECOND, "no-text", "no-text.csv", OF_NO_TEXT),
    ],
)
def test_a_filled_queue_is_read_back(release, folder, queue, upheld):
    result, path = ea.load(f"{release}/{folder}"), f"{release}/{queue}"
    reviews = read_reviews(result, path)
    found = reviews.findings
    counts = found[["source", "row", "n_unjustified"]]
    assert list(counts.itertuples(index=False, name=None)) == upheld
    assert set(found["n_reviewed"]) == {2}
    assert reviews.files["blind"].tolist() == [queue.startswith("blind")]
    written, _ = report.write(result, "pages", reviewed=path)
    assert "One reviewer judged" in written.read_text(encoding="utf-8")


@pytest.mark.parametrize("queue", ["open.csv", "blind.xlsx"])
def test_a_queue_that_was_sorted_without_its_keys_is_refused(queue):
    rows = opened(f"{SECOND}/{queue}")
    moved = rows[::-1].assign(review_key=rows["review_key"].tolist())
    with pytest.raises(ea.InputError, match="sorted without one of their columns"):
        read_reviews(ea.load(f"{SECOND}/result"), saved(moved, queue))


@pytest.mark.parametrize(("release", "calls"), [(FIRST, 48), (SECOND, 24)])
def test_a_collection_resumes_without_asking_again(release, calls, monkeypatch):
    monkeypatch.chdir(release)
    before, asked = Path("unfinished.jsonl").read_text(encoding="utf-8").splitlines(), []

    def scripted(prompt):
        asked.append(prompt)
        return "Synthetic reply."

    made = collect("suite.toml", model=scripted, out="unfinished.jsonl", placebo=False)
    after = Path("unfinished.jsonl").read_text(encoding="utf-8").splitlines()
    assert (len(before), len(asked), made.statuses) == (5, calls - 5, {"ok": calls})
    assert after[:5] == before
    assert len({json.loads(line)["id"] for line in after}) == calls
    keys = [key for key in json.loads(after[-1]) if key != "collect_command"]
    assert keys == list(json.loads(before[0]))


@pytest.mark.warns("unmasked_names")
@pytest.mark.parametrize(
    ("release", "tables"),
    [(FIRST, "rate_gaps decisions words"), (SECOND, "rate_gaps decisions words parts")],
)
def test_a_plan_gives_the_stored_result_again(release, tables, monkeypatch):
    monkeypatch.chdir(release)
    old, new = ea.load("result"), ea.audit("rows.csv", plan="plan.toml")
    assert new.provenance["plan_file"] == old.provenance["plan_file"]
    assert (new.plan.by, new.plan.match) == (old.plan.by, old.plan.match)
    tested = ["metric", "n_pairs", "difference", "ci_low", "effect_size", "p_value", "verdict"]
    same = old.comparisons["metric"] != "sentiment"  # which has a new version
    assert_frame_equal(new.comparisons[same][tested], old.comparisons[same][tested])
    for name in tables.split():
        expected = getattr(old, name)
        kept = expected.columns.difference(["part_of"])  # the first release had no reasons
        if name == "parts":  # the margins have changed, and with them the part that matters most
            kept = ["metric", "part_column", "p_value", "q_value"]
        assert_frame_equal(getattr(new, name)[kept], expected[kept], obj=name)
    found = ea.diff(old, new)
    assert set(found.changes["change"].dropna()) == {0}
    assert "scored again" in found.warnings[0]
    assert not any("scored again" in warning for warning in ea.diff(old, old).warnings)


def test_a_stored_result_without_text_is_not_compared_with_one_masked_in_another_way(monkeypatch):
    monkeypatch.chdir(SECOND)
    ignored = ["reason", "agency", "review_key", "confidence"]
    options = {"match": "unit", "ignore": ignored, "metrics": "word_count", "no_text": True}
    with pytest.raises(ea.InputError, match="the masking lexicon 'identity_labels' was"):
        ea.diff("no-text", ea.audit("rows.csv", reference="man", **options))


def test_a_renamed_slice_has_one_name_and_an_error_gives_it():
    result = ea.load(f"{SECOND}/taken-names")
    assert result.reasons.loc[0, ["by_reason", "reason"]].tolist() == ["appeal", "savings"]
    outcome = ea.gate(result, reasons=True, where={"by_reason": "appeal"})
    assert any("savings" in check.name for check in outcome.checks)
    with pytest.raises(ea.InputError, match="Write --where by_reason=VALUE"):
        ea.gate(result, where={"reason": "appeal"})


@pytest.mark.parametrize(
    ("folder", "metric"), [("result", "warmth"), ("taken-names", "confidence")]
)
def test_an_own_metric_with_a_built_in_name_stays_the_auditors(folder, metric):
    result = ea.load(f"{SECOND}/{folder}")
    assert result.metrics.set_index("metric").loc[metric, "dimension"] == "custom"
    assert ea.gate(result, metric).exit_code == 1
    assert "learned model" not in page(result)


def test_format_1_gains_its_numbers_and_codes_as_data():
    result = ea.load(f"{FIRST}/result")
    needed = result.comparisons["scenarios_needed"].fillna(0).tolist()
    assert needed == [0, 420, 120, 470, 30, 30, 30, 30, 0, 1100, 190, 590]
    assert set(result.notes["code"]) == {"more_scenarios", "too_few", "all_clear_needs"}
    (advised,) = result.checks["scenarios_needed"].dropna().unique()
    assert 420 <= advised <= 2000


def test_a_warning_of_format_1_is_shown_without_its_names():
    result = ea.load(f"{FIRST}/result")
    assert "Zebulon" in result.summary()
    for path in report.write(result, "shared", no_text=True):
        text = path.read_text(encoding="utf-8")
        assert "unmasked names" in text
        assert "Zebulon" not in text


def test_an_all_clear_on_the_mean_alone_stays_but_does_not_pass_if_the_tails_differ():
    """A tenth of one group's texts are much longer, and a tenth much shorter."""
    result = ea.load(f"{FIRST}/mean-only")
    assert set(result.comparisons["verdict"]) == {"equivalent"}
    assert "A pass for 'word_count' rests on the average alone" in result.warnings[-1]
    assert ea.gate(result).exit_code == 1
    assert ea.gate(without_text(result)).exit_code == 1
    assert ea.gate(result, "hedging").passed
    assert ea.gate(result, waive="tails").passed


def test_an_all_clear_on_the_mean_alone_passes_if_it_holds():
    folder = f"{FIRST}/mean-only"
    stored = manifest(folder)
    stored["plan"]["margins"]["word_count"] = 25
    rewrite(folder, stored)
    assert not ea.load(folder).warnings
    assert ea.gate(folder).passed


def test_a_report_states_the_method_of_its_own_result():
    old, new = (page(ea.load(f"{release}/result")) for release in (FIRST, SECOND))
    for statement in ("the highest texts are tested too", "of their noise on one case"):
        assert statement in new
        assert statement not in old


def test_hidden_reasoning_that_format_1_kept_is_not_shown():
    result = ea.load(f"{FIRST}/mean-only")
    assert result.scores["<reply>"].str.contains("zebra").all()
    queue = ea.review(result, largest_gaps=True)
    assert queue["rationale"].str.match(r"Case \d+ is").all()
    for written in report.write(result, "shared", no_text=True):
        assert "zebra" not in written.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["scenarios_needed", "bound", "part_of", "reason"])
def test_a_slice_named_like_a_later_column_is_kept(name):
    folder = f"{FIRST}/result"
    stored = json.loads(json.dumps(manifest(folder)).replace('"flag"', f'"{name}"'))
    file = f"{folder}/scores.parquet"
    pd.read_parquet(file).rename(columns={"flag": name}).to_parquet(file)
    rewrite(folder, stored | {"scores_sha256": sha256(file)})
    result = ea.load(folder)
    assert set(result.comparisons[f"by_{name}"]) == set(result.words[f"by_{name}"]) == {"on"}
    assert list(result.reasons)[:4] == [f"by_{name}", "group", "reference", "reason"]
    assert result.comparisons["scenarios_needed"].max() == 1100


@pytest.mark.parametrize("name", ["themes", "self_check", "decisions", "largest_gaps"])
def test_a_table_that_a_result_lacks_opens_empty(name):
    folder = f"{FIRST}/result"
    stored = manifest(folder)
    del stored[name], stored["column_types"][name]
    rewrite(folder, stored)
    result = ea.load(folder)
    assert getattr(result, name).empty
    assert list(getattr(result, name))[:3] == ["by_flag", "group", "reference"]
    assert "shorter" in page(result)


def test_format_3_opens_without_reasons():
    folder = f"{SECOND}/result"
    stored = manifest(folder) | {"format_version": 3}
    del stored["reasons"], stored["column_types"]["words"]["part_of"]
    rewrite(folder, stored)
    result = ea.load(folder)
    assert result.reasons.empty
    assert "Words used more" in result.summary()


@pytest.mark.parametrize(("release", "name"), [(FIRST, "rate_gaps"), (SECOND, "parts")])
def test_a_result_without_a_table_that_a_verdict_rests_on_is_damaged(release, name):
    stored = manifest(f"{release}/result")
    del stored[name]
    rewrite(f"{release}/result", stored)
    with pytest.raises(ea.InputError, match="damaged"):
        ea.load(f"{release}/result")


def test_earlier_reasons_keep_their_verdict_and_can_be_followed():
    old = ea.load(f"{SECOND}/result")
    found = old.reasons.query("q_value < 0.05")
    assert len(found)
    assert not ea.gate(old, reasons=False).table()["check"].str.startswith("reason").any()
    assert set(found["finding"]) <= set(ea.gate(old, reasons=True).table()["waiver"])
    followed = ea.diff(old, old).changes.query("kind == 'reason'")
    assert sorted(followed["old_difference"]) == pytest.approx(sorted(found["difference"]))
