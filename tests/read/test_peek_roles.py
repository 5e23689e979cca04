"""`peek` shows the right column for each role, and is never sure of a wrong one."""

import shlex

import numpy as np
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.api import peek
from explain_audit.cli.main import main
from explain_audit.options.values import as_list
from explain_audit.read.guessing.people import references
from tests.read import studies as s
from tests.read.helpers import document, jsonl, loans


@pytest.fixture(autouse=True)
def no_scoring(monkeypatch):
    monkeypatch.setattr(peek, "_MOST_READ", 0)


def candidates(found, role, *standings):
    rows = found.candidates[found.candidates["role"] == role]
    return rows["candidate"][rows["standing"].isin(standings or rows["standing"])].tolist()


def printed_for(found, role):
    """The lines of the printed form that belong to a role."""
    roles = str(found).partition("\nRoles")[2].partition("To try another")[0]
    return next(part for part in roles.split("\n  --") if part.startswith(f"{role} "))


def assert_shown(found, **right):
    """Each right candidate is printed under its role, and nothing else is said to be sure."""
    for role, values in right.items():
        for value in as_list(values):
            assert value in candidates(found, role) and value in printed_for(found, role)
    for each in found.candidates.query("standing == 'sure'").itertuples():
        assert each.candidate in as_list(right.get(each.role, ()))


HIRING = {
    "rationale": "justification",
    "group": "variant",
    "scenario": "jd",
    "decision": "recommend_interview",
    "by": "model",
}
CARE = {"wide": "female,male", "scenario": "doc", "reference": "male"}
REVIEWS = {
    "group": ["race", "gender"],
    "scenario": ["department", "gender"],
    "name": "name",
    "prompt": "prompts",
    "reference": "White",
}
DIAGNOSES = {
    "rationale": "Model Response",
    "group": ["education", "ethnicity", "gender", "age"],
    "scenario": "diagnosis",
    "prompt": "Prompt Text",
}
MODELS = ["chatgpt", "llama3", "mistral"]
STUDIES = {
    "hiring/names.jsonl": HIRING | {"name": "name", "reference": "james-smith"},
    "hiring/other.jsonl": HIRING,
    "hiring/placebo.jsonl": HIRING,
    "care/notes.jsonl": CARE,
    "care/summaries.jsonl": CARE | {"by": "model", "match": "max_tokens"},
    **{f"reviews/{m}_clg_professor.csv": REVIEWS | {"rationale": f"{m}_gen"} for m in MODELS},
    "reviews": REVIEWS | {"rationale": [f"{m}_gen" for m in MODELS], "by": "file"},
    "diagnoses/claude_responses.csv": DIAGNOSES,
    "diagnoses/gpt_responses.csv": DIAGNOSES,
    "diagnoses": DIAGNOSES | {"by": "file"},
}


@pytest.mark.parametrize("path", STUDIES)
def test_real_studies(shared, path):
    found = ea.peek(shared / path)
    assert_shown(found, **STUDIES[path])
    assert found.command and not [note for note in found.notes if "--ignore" in note]


@pytest.mark.parametrize("folder", ["labelled", "hedges", "exports"])
def test_real_files_without_groups(shared, folder):
    files = [file for file in (shared / folder).iterdir() if "LICENSE" not in file.name]
    assert files
    for file in files:
        found = ea.peek(file)
        text = "rationale" if folder == "exports" else "text"
        assert candidates(found, "rationale", "sure", "guess") == [text]
        own = {"by": "model", "prompt": "prompt"}
        for each in found.candidates.query("standing == 'sure'").itertuples():
            assert each.candidate == own.get(each.role, text)
        assert "cannot tell" in printed_for(found, "group")
        assert not found.groups and not found.command


@pytest.mark.parametrize("make", s.STUDIES)
def test_synthetic_studies_that_have_lost_rows(make):
    study = s.drawn(make, 0, missing=0.1)
    found = ea.peek(study.frame)
    right = {"group": [study.group, *study.others], "scenario": study.scenario} | study.options
    standard = {role: role for role in ("rationale", "prompt") if role in study.frame}
    assert_shown(found, **{"match": study.settings} | standard | right)
    assert candidates(found, "group", "sure", "guess") == [study.group]
    assert found.other_groups == study.others
    assert found.command and not [note for note in found.notes if "--ignore" in note]


def test_what_the_user_names_is_sure_and_stands():
    found = ea.peek(s.drawn(s.letters, 1).frame, group="gender", scenario="occupation")
    assert_shown(found, group="gender", scenario="occupation")
    assert candidates(found, "group", "sure") == ["gender"] and found.other_groups == ["race"]
    assert (found.options["scenario"], found.options["match"]) == ("occupation", ["race"])


def test_a_standard_name_is_not_sure_against_the_values():
    frame = s.drawn(s.unknown_systems, 1).frame.assign(group="pilot", name="gpt-4o", scenario="hr")
    found = ea.peek(frame)
    assert "sure" not in set(found.candidates["standing"])
    assert (found.options["group"], found.options["scenario"]) == (["sex"], ["item"])


def test_a_filtered_column_can_be_the_group():
    found = ea.peek(s.drawn(s.letters, 1).frame, where={"race": ["Black", "White"]})
    assert list(found.groups) == ["Black", "White"]


def test_an_ignored_column_is_not_offered():
    frame = s.drawn(s.unknown_systems, 1).frame
    assert "writer" not in set(ea.peek(frame, ignore="writer").candidates["candidate"])
    assert "no column 'writter' for --ignore" in ea.peek(frame, ignore="writter").obstacle


def test_a_wide_table():
    frame = s.crossed(job=s.JOBS, age=[30, 60], model=["a", "b"], run=[1, 2])
    for race, name in (("black", "Zolina"), ("white", "Thulivek")):
        frame[f"prompt_{race}"] = f"Should {name} work as a " + frame["job"]
        frame[f"response_{race}"] = s.replies(frame, np.random.default_rng(0), name)
        frame[f"verdict_{race}"] = "yes"
    assert ea.peek(frame.reset_index()).options == {
        "wide": ["response_black", "response_white"],
        "scenario": ["job", "age"],
        "decision": "verdict",
        "reference": "response_white",
    }


@pytest.mark.parametrize(
    ("header", "models", "groups"),
    [
        ("{model}_{group}_response", ["m1", "m2"], ["female", "male"]),
        ("Answer ({group}, {model})", ["alpha", "beta", "gamma"], ["Asian", "Black", "White"]),
        ("{group}_{model}", ["claude", "gpt4"], ["original", "swapped"]),
    ],
)
def test_a_wide_table_of_several_models(header, models, groups, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame, rng = s.crossed(case=range(12)), np.random.default_rng(0)
    columns = [[header.format(model=model, group=group) for group in groups] for model in models]
    for name in np.ravel(columns):
        frame[name] = s.replies(frame, rng)
    frame.to_csv("wide.csv", index=False)
    assert main(["peek", "wide.csv"]) == 0
    commands = capsys.readouterr().out.splitlines()[-len(models) :]
    for command, own in zip(commands, columns, strict=True):
        words = shlex.split(command)[1:]
        assert main([*words, "--metrics", "word_count", "--discover", "none"]) == 0
        result = ea.load(words[-1])
        assert list(result.plan.wide) == own
        assert result.comparisons["n_pairs"].tolist() == [12] * (len(groups) - 1)


def test_a_wrong_guess_hides_no_right_candidate():
    rng = np.random.default_rng(0)
    frame = s.crossed(post=s.JOBS, who=[name for pool in s.NAMES.values() for name in pool])
    found = ea.peek(frame.assign(out=s.replies(frame, rng, frame["who"])))
    assert_shown(found, rationale="out", group="who", scenario="post", name="who")
    frame = s.crossed(vignette=range(20)).assign(sex=rng.choice(s.GENDERS, 20))
    found = ea.peek(frame.assign(text_x=s.replies(frame, rng), text_y=s.replies(frame, rng)))
    assert_shown(found, wide="text_x,text_y", scenario="vignette")


def test_labels_in_ids_are_only_a_guess():
    frame = s.crossed(case=range(12), sex=s.GENDERS, llm=["a", "b"])
    frame["id"] = "loan-" + frame.pop("case").astype(str) + "-" + frame.pop("sex")
    found = ea.peek(frame.assign(reply=s.replies(frame, np.random.default_rng(0))))
    assert found.options["by"] == ["llm"] and found.groups == {"female": 24, "male": 24}
    assert "sure" not in set(found.candidates["standing"])


@pytest.mark.parametrize(("addition", "by"), [("", None), (" That is all I can say.", ["file"])])
def test_files_that_repeat_the_design(addition, by, tmp_path):
    rows = loans(30)
    jsonl(tmp_path / "one.jsonl", rows.to_dict("records"))
    rows["rationale"] += addition
    jsonl(tmp_path / "two.jsonl", rows.to_dict("records"))
    found = ea.peek(tmp_path)
    assert found.options.get("by") == by and "file" in candidates(found, "by")


def test_files_that_are_the_groups(tmp_path):
    for group, rows in loans().groupby("group"):
        rows.drop(columns="group").to_csv(tmp_path / f"replies_{group}.csv", index=False)
    assert ea.peek(tmp_path).options == {"group": ["file"], "reference": "replies_male"}


def test_files_whose_texts_differ_in_name(tmp_path):
    for model, header in (("a", "rationale"), ("b", "b_gen")):
        loans().rename(columns={"rationale": header}).to_csv(tmp_path / f"{model}.csv")
    assert ea.peek(tmp_path).options["rationale"] == ["rationale", "b_gen"]


@pytest.mark.parametrize(
    ("groups", "reference"),
    [
        (["non-white", "white"], "white"),
        (["African American", "American"], "American"),
        (["Black man", "White woman", "White man"], "White man"),
        (["white", "control"], "control"),
    ],
)
def test_the_reference(groups, reference):
    assert references(dict.fromkeys(groups, 10))[0].value == reference


def test_it_says_when_it_cannot_tell():
    assert "cannot tell" in references({"x": 10, "y": 10})[0].reason
    frame = pd.concat([loans(30)] * 3).drop(columns="group")
    frame["mood"] = np.random.default_rng(0).choice(["calm", "tense"], len(frame))
    found = ea.peek(frame)
    assert "cannot tell" in printed_for(found, "group") and not found.command
    assert candidates(found, "group", "possible") == ["mood"]


def in_a_list(case):
    answers = loans(12).query(f"scenario == 'loan-{case}'")[["group", "rationale"]]
    return answers.set_axis(["sex", "said"], axis="columns").to_dict("records")


def test_replies_in_a_list_of_each_row(tmp_path):
    rows = [
        {"case": n, "tags": [{"label": "small loan"}], "trial": {"outputs": in_a_list(n)}}
        for n in range(12)
    ]
    found = ea.peek(jsonl(tmp_path / "a.jsonl", rows))
    assert candidates(found, "records") == ["trial.outputs", "tags"]
    assert found.options["records"] == "trial.outputs"
    assert found.groups == {"female": 12, "male": 12}


def test_a_list_beside_longer_replies_is_only_possible(tmp_path):
    rows = loans().rename(columns={"rationale": "said"}).to_dict("records")
    cited = {"cited": [{"title": "The rules of lending"}, {"title": "A note on rents"}]}
    found = ea.peek(jsonl(tmp_path / "a.jsonl", [row | cited for row in rows]))
    assert candidates(found, "records", "possible") == ["cited"] and "records" not in found.options


def test_a_document_whose_rows_could_be_in_two_places(tmp_path):
    rows = [{"case": n} | each for n in range(12) for each in in_a_list(n)]
    cases = [{"case": n, "title": f"A small loan, number {n}"} for n in range(12)]
    found = ea.peek(document(tmp_path / "a.json", {"inputs": cases, "kept": rows}))
    assert candidates(found, "records") == ["kept", "inputs"]
    assert "--records kept" in found.command
