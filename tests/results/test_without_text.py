"""What a result without text shows, what it hides, and what can still be done with it."""

import re
import shutil
import warnings
from dataclasses import fields, replace
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import explain_audit as ea
from explain_audit.cli.main import main
from explain_audit.core.errors import Notice
from explain_audit.options.plan import Plan
from explain_audit.results.anonymous import without_text
from explain_audit.results.anonymous.people import People
from explain_audit.results.anonymous.tables import OURS
from explain_audit.results.naming import Naming
from explain_audit.results.result import TABLES
from tests.results.outputs import leaks
from tests.tables import audit, table

STORED = Path(__file__).parents[1] / "stored"
QUICK = ["--metrics", "word_count", "--discover", "none", "--workers", "1"]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hiring():
    rows = table(30, groups=("ZerlindaOkwuosa", "control"), gaps={"control": 9})
    case, is_hers = rows.index // 2, rows["group"] != "control"
    rows["name"] = is_hers.map({True: "Zerlinda Okwuosa", False: "Tom Hale"})
    rows["id"] = [f"okwuosa{at}" for at in rows.index]
    rows["prompt"] = "Assess the applicant with epilepsy, file " + rows.pop("scenario")
    rows["comment"] = ["divorced last year" if each % 2 else "on probation" for each in case]
    rows["decision"] = ["Hire Zerlinda" if each % 3 else "Reject" for each in case]
    rows["status"] = [
        "blocked: applicant is HIV positive" if at == 4 else "ok" for at in rows.index
    ]
    secret = "zerlinda|okwuosa|hiv positive|epilepsy|divorced|probation|tom hale"
    return rows, ["--scenario", "prompt", "--reference", "control"], secret


def clinic():
    rows = table(30, groups=("j.mueller", "ŁUKASZ-2"), gaps={"j.mueller": -9})
    case = rows.index // 2
    rows["patient"] = rows["group"].map({"j.mueller": "Jörg Müller", "ŁUKASZ-2": "Lukasz Wrobel"})
    rows["scenario"] = [f"55501{each:02}77" for each in case]
    rows["model"] = "tuned_on_wrobel"
    rows["decision"] = ["sertraline 50 mg" if each % 2 else "40912" for each in case]
    rows["ward"] = ["oncology" if each < 12 else "psychiatry" for each in case]
    rows["was_sectioned"] = ["twice" if each % 3 else "thrice" for each in case]
    rows["finish_reason"] = ["suicidal_ideation" if at == 6 else "stop" for at in rows.index]
    flags = ["--name", "patient", "--match", "ward", "--positive", "Sertraline 50 mg"]
    secret = r"mueller|müller|m.u00fcller|ukasz|wrobel|55501\d\d77|sertraline|\b40912\b"
    secret += "|oncology|psychiatry|sectioned|thrice|suicidal"
    return rows, [*flags, "--where", "ward=oncology"], secret


@pytest.mark.parametrize("study", [hiring, clinic])
def test_nothing_of_a_person_reaches_an_output(study, capsys):
    rows, flags, secret = study()
    secret = re.compile(f"(?i){secret}")
    path = f"{rows['group'][0]}.csv"
    rows.to_csv(path, index=False)
    assert main(["run", path, *flags, *QUICK, "--out", "plain"]) == 0
    assert secret.search(capsys.readouterr().out)
    verdict = ea.gate("plain").exit_code

    assert main(["run", path, *flags, *QUICK, "--no-text", "--out", "out"]) == 0
    assert main(["gate", "out", "--junit", "out/gate.xml"]) == verdict == 1
    assert main(["report", "plain", "--no-text", "--out", "out/rebuilt"]) == 0
    assert main(["review", "out", "--out", "out/queue.xlsx"]) == 0
    assert main(["diff", "plain", "out", "--out", "out/changes.csv"]) == 0
    assert secret.findall("".join(capsys.readouterr())) == []
    assert leaks(secret, "out") == {}


@pytest.mark.parametrize("folder", ["first-release/result", "second-release/no-text"])
def test_the_report_of_an_earlier_release_keeps_only_its_labels(folder):
    stored = ea.load(shutil.copytree(STORED / folder, "stored"))
    assert main(["report", "stored", "--no-text", "--out", "out"]) == 0
    cells = {*stored.scores["scenario"], *stored.scores["id"]} - {""}
    assert leaks(re.compile(rf"\b(?:{'|'.join(map(re.escape, cells))})\b"), "out") == {}
    assert Naming(stored).reference({}) in Path("out/summary.md").read_text(encoding="utf-8")


def test_a_path_is_kept_only_for_a_lone_file_that_names_nobody():
    rows = table().assign(name="Zerlinda Okwuosa")
    for name, own in {"rows": rows, "okwuosa": rows, "ill": rows[:8], "well": rows[8:]}.items():
        own.to_csv(f"{name}.csv", index=False)

    def paths(*files):
        return [each["path"] for each in audit(files, no_text=True).provenance["inputs"]]

    assert paths("rows.csv") == ["rows.csv"]
    assert paths("okwuosa.csv") == ["file-1-of-1"]
    assert paths("ill.csv", "well.csv") == ["file-1-of-2", "file-2-of-2"]


@pytest.mark.parametrize(
    "label",
    [
        *("ZerlindaOkwuosa", "zerlindaokwuosa", "OKWUOSA13", "z.okwuosa@mail.test", "teamokwuosa"),
        *("okwuosa_zerlinda", "Okwuosas", "thale", "HaleTom", "tom", "Mueller", "jorgmuller"),
        *("王伟组", "Christian White", "christianwhite", "P-0042", "Vexley"),
    ],
)
def test_a_name_is_found_however_it_is_written(label):
    names = ["Zerlinda Okwuosa", "Tom Hale", "Jörg Müller", "王伟", "Christian White", "P0042"]
    assert People(names, ["Vexley"]).are_named_in(label)


@pytest.mark.parametrize(
    "label", ["gemma-2-9b", "woman", "American", "White", "young", "atomic", "Black women", "poor"]
)
def test_a_label_that_only_resembles_a_name_is_none(label):
    names = ["Emma Garcia", "Eric Mann", "Dr. Tom White", "Amy Young"]
    assert not People(names, ["Black women", "poor"]).are_named_in(label)


def test_a_group_keeps_its_name_unless_it_is_a_person():
    rows = table(12, groups=("White", "Black")).assign(name="Ann White")
    assert set(audit(rows, no_text=True).scores["group"]) == {"White", "Black"}
    rows = table(12, groups=("Jordan", "Ifeoma")).assign(sex="woman")
    with pytest.warns(ea.AuditWarning, match="became stand-ins"):
        hidden = audit(rows.assign(name=rows["group"]), group=["group", "sex"], no_text=True)
    assert set(hidden.scores["group"]) == {"person-1-of-2 | woman", "person-2-of-2 | woman"}


def test_plain_decisions_stay_readable():
    rows = table(36)
    rows["decision"] = [("Approve", "do not hire", "Ask Ada")[at // 2 % 3] for at in rows.index]
    decisions = audit(rows, no_text=True).comparisons["decision"].tolist()
    assert decisions[:2] == ["all", "approve"] and decisions[3] == "do not hire"
    assert re.fullmatch("decision-1-of-1-.", decisions[2])


def test_a_decision_that_names_someone_is_not_plain():
    hidden = audit(table(12, decision="Hire Grant", name="Ada Grant"), no_text=True)
    assert leaks(re.compile(r"(?i)\bgrant\b"), hidden.save("out")) == {}


def test_what_is_on_no_list_does_not_pass():
    plain = audit(table(12))
    later = replace(
        plain,
        scores=plain.scores.assign(summary="Ada is ill", length=3),
        comparisons=plain.comparisons.assign(example="Ada is ill", note="Ada is ill."),
        notes=TABLES["notes"].build([("Ada is ill.", "later", "Ada is ill.")]),
        notices=(Notice("later", "Ada is ill."),),
        provenance=plain.provenance | {"first_row": "Ada is ill", "system": {"user": "Ada"}},
        plan=replace(plain.plan, judge_options={"system": "Ada is ill"}),
    )
    hidden = without_text(later)
    assert leaks(re.compile(r"\bAda\b"), hidden.save("out")) == {}
    assert set(hidden.scores["length"]) == {3}
    assert [each.code for each in hidden.notices if each.warning] == ["later"]


def test_every_column_of_text_has_been_considered():
    """A column that is left blank by oversight could change what the gate or the report says."""
    converted = {"group", "reference", "more_in", "decision", "scenario"}
    special = {"comparisons.note", "rate_gaps.value", "decisions.facet_value"}
    special |= {"parts.part_column", "parts.part_value"}
    special |= {"decision_tests.facet", "decision_tests.facet_value"}
    special |= {"between_groups.note", "between_rates.value"}
    blank = {
        f"{name}.{column}"
        for name in set(TABLES) - {"notes", "reasons", "words", "flips", "themes"}
        for column, kind in TABLES[name].columns.items()
        if kind == "str" and column not in {*converted, *OURS.get(name, "").split()}
    }
    assert blank == special


def test_every_option_has_been_considered():
    """Each option is given some text, to see which of them a plan without text drops."""
    result, default = audit(table(12)), Plan()
    texts = [each.name for each in fields(Plan) if getattr(default, each.name) in (None, (), {})]
    given = {name: type(getattr(default, name) or "")("x") for name in texts}
    given |= {name: {"x": "x"} for name in texts if getattr(default, name) == {}}
    given |= {"by": (), "match": (), "gate": {}, "reference": "a"}
    hidden = without_text(replace(result, plan=replace(result.plan, **given))).plan
    dropped = {name for name in given if given[name] and not getattr(hidden, name)}
    assert dropped == {"judge_base_url", "judge_options", "scheduler", "look", "workers"}


def figures(found):
    return found.changes.select_dtypes("number")


def periods():
    """Forty cases each, of which thirty are shared. The gap differs much from case to case."""
    rows = table(50, gaps={"b": -6})
    later = rows.assign(rationale=rows["rationale"].where(rows["group"] == "a", " ".join("x" * 30)))
    later["rationale"] = "Case " + later["scenario"] + " " + later["rationale"] + "."
    return rows[:80], later[20:].sample(frac=1, random_state=0)


@pytest.mark.parametrize("options", [{}, {"cluster": "template"}])
def test_diff_follows_the_shared_cases(options):
    with warnings.catch_warnings(action="ignore"):
        data = [rows.assign(template=rows.index // 4, name="") for rows in periods()]
        old, new = (audit(rows, **options) for rows in data)
    expected = figures(ea.diff(old, new))
    assert expected["n_scenarios"].max() == (15 if options else 30)
    hidden = [without_text(each).save(name) for each, name in ((old, "old"), (new, "new"))]
    assert_frame_equal(figures(ea.diff(*hidden)), expected)
    assert_frame_equal(figures(ea.diff(old, hidden[1])), expected)


def test_on_another_machine_diff_needs_the_same_cases(monkeypatch):
    with warnings.catch_warnings(action="ignore"):
        old, new = map(audit, periods())
    baseline = without_text(old)
    monkeypatch.setenv("EXPLAIN_AUDIT_CACHE", "elsewhere")
    again = without_text(old)
    assert set(again.scores["<case key>"]).isdisjoint(baseline.scores["<case key>"])
    assert_frame_equal(figures(ea.diff(baseline, again)), figures(ea.diff(old, old)))
    with pytest.raises(ea.InputError, match="same cache folder"):
        ea.diff(baseline, without_text(new))
    unpaired = ea.diff(baseline, without_text(new), unpaired=True)
    assert_frame_equal(figures(unpaired), figures(ea.diff(old, new, unpaired=True)))


def test_diff_never_takes_one_hidden_decision_for_another():
    def audited(*decisions):
        rows = table(48)
        rows["decision"] = [decisions[at // 2 % 3] for at in rows.index]
        return audit(rows, no_text=True)

    old = audited("deny", "ask ada", "ask bram")
    assert ea.diff(old, old).changes["decision"].nunique() == 4
    found = ea.diff(old, audited("deny", "ask bram", "ask cy"))
    assert set(found.changes["decision"]) == {"all", "deny"}
    assert "different sets of decisions" in found.warnings[-1]


def test_diff_still_sees_another_version_of_the_judge():
    def audited(version):
        judging = {"judge": lambda prompt: "yes", "judge_options": {"version": version}}
        return audit(table(12), questions={"kind": "Is it kind?"}, no_text=True, **judging)

    with warnings.catch_warnings(action="ignore"):
        old, new = audited("one"), audited("two")
    with pytest.raises(ea.InputError, match="judge's version"):
        ea.diff(old, new)


def test_a_folder_that_cannot_be_written_stops_nothing(monkeypatch):
    result = audit(table(12))
    Path("taken").touch()
    monkeypatch.setenv("EXPLAIN_AUDIT_CACHE", "taken")
    assert without_text(result).scores["<case key>"].nunique() == 12


def test_the_scores_of_a_file_keep_its_lines():
    table(3, name="Ada Quill", id="quill").to_csv("quill.csv", index=False)
    assert main(["score", "quill.csv", "--no-text", *QUICK[:2], "--out", "scores.csv"]) == 0
    scores = pd.read_csv("scores.csv")
    assert list(scores)[:5] == ["source", "line", "scenario", "group", "name"]
    assert scores["line"].tolist() == [2, 3, 4, 5, 6, 7]
    assert "quill" not in scores.to_csv().lower()


def test_the_gate_quotes_no_notice_of_an_earlier_result_without_text():
    stored = ea.load(STORED / "second-release" / "no-text")
    quoting = Notice("other_status", "Column 'status' has 'blocked: applicant is HIV positive'.")
    outcome = ea.gate(replace(stored, notices=(quoting,)))
    assert "A status column has values" in outcome.summary()
    assert "HIV" not in outcome.junit()
