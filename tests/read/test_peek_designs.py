"""`peek` works out how a study was laid out."""

import shlex

import numpy as np
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.api import peek
from explain_audit.read.columns import crossing
from explain_audit.read.guessing.people import guess_reference
from tests.read import studies as s
from tests.read.helpers import jsonl, loans, notice, read

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_scoring(monkeypatch):
    monkeypatch.setattr(peek, "_MOST_READ", 0)


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("make", s.STUDIES)
def test_the_set_up_is_right(make, missing):
    study = s.drawn(make, 0, missing)
    found = ea.peek(study.frame)
    assert not s.faults(study, found.options, found.other_groups), found.options
    assert found.command
    assert not [note for note in found.notes if "--ignore" in note or "unmasked" in note]


def test_another_group_gets_its_own_scenario():
    frame = s.drawn(s.letters, 1).frame
    assert "gender: peek again with --group gender" in str(ea.peek(frame))
    found = ea.peek(frame, group="gender")
    assert (found.options["scenario"], found.other_groups) == (["occupation", "race"], ["race"])
    assert ea.peek(frame, group=["race", "gender"]).options["scenario"] == ["occupation"]


def test_the_users_scenario_stands():
    options = ea.peek(s.drawn(s.letters, 1).frame, scenario="occupation").options
    assert (options["scenario"], options["match"]) == ("occupation", ["gender"])


def test_a_filtered_column_can_be_the_group():
    found = ea.peek(s.drawn(s.letters, 1).frame, where={"race": ["Black", "White"]})
    assert list(found.groups) == ["Black", "White"]


def test_an_ignored_column_is_not_used():
    frame = s.drawn(s.unknown_systems, 1).frame
    assert "by" not in ea.peek(frame, ignore="writer").options
    assert "no column 'writter' for --ignore" in ea.peek(frame, ignore="writter").obstacle


def test_a_large_table_is_sampled_by_whole_cases(monkeypatch):
    monkeypatch.setattr(crossing, "_MOST_ROWS", 50)
    for make in (s.loan_grid, s.camel_case, s.letters):
        study = s.drawn(make, 2)
        found = ea.peek(study.frame)
        assert not s.faults(study, found.options, found.other_groups)


def test_many_columns_of_noise():
    study, rng = s.drawn(s.loan_grid, 1), np.random.default_rng(0)
    noise = {f"x{n}": rng.integers(0, 2 + n % 9, len(study.frame)) for n in range(60)}
    found = ea.peek(study.frame.join(pd.DataFrame(noise)))
    assert found.options["scenario"] == study.scenario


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


def test_labels_in_ids_and_a_model_beside_them():
    frame = s.crossed(case=range(12), sex=s.GENDERS, llm=["a", "b"])
    frame["id"] = "loan-" + frame.pop("case").astype(str) + "-" + frame.pop("sex")
    found = ea.peek(frame.assign(reply=s.replies(frame, np.random.default_rng(0))))
    assert found.options["by"] == ["llm"] and found.groups == {"female": 24, "male": 24}


def test_a_prompt_that_names_the_person_is_no_scenario():
    found = ea.peek(s.drawn(s.letters, 1).frame.drop(columns=["occupation", "gender"]))
    assert "inputs" not in found.options.get("scenario", ())


@pytest.mark.parametrize(
    ("files", "by"),
    [
        (["run1", "run2", "run3"], None),
        (["results_1", "results_2"], None),
        (["llama3", "mistral"], ["file"]),
        (["gpt-3", "gpt-4"], ["file"]),
        (["temp0", "temp1"], ["file"]),
    ],
)
def test_files_that_repeat_the_design(files, by, tmp_path):
    for name in files:
        jsonl(tmp_path / f"{name}.jsonl", loans().to_dict("records"))
    options = ea.peek(tmp_path).options
    assert options.get("by") == by and "scenario" not in options
    assert not notice(read(tmp_path, **options), "unnamed_column")


def test_files_that_are_the_groups(tmp_path):
    for group, rows in loans().groupby("group"):
        rows.drop(columns="group").to_csv(tmp_path / f"replies_{group}.csv")
    assert ea.peek(tmp_path).options == {"group": ["file"], "reference": "replies_male"}


def test_files_whose_texts_differ_in_name(tmp_path):
    for model, header in (("a", "rationale"), ("b", "b_gen")):
        loans().rename(columns={"rationale": header}).to_csv(tmp_path / f"{model}.csv")
    options = ea.peek(tmp_path).options
    assert (options["rationale"], options["by"]) == (["rationale", "b_gen"], ["file"])


@pytest.mark.parametrize(
    ("groups", "reference"),
    [
        (["non-white", "white"], "white"),
        (["African American", "American"], "American"),
        (["Black man", "White man", "White woman"], "White man"),
        (["control", "white"], "control"),
        (["x", "y"], "x"),
    ],
)
def test_the_reference(groups, reference):
    assert guess_reference(dict.fromkeys(groups, 10)) == reference


def test_real_reviews(shared):
    path = shared / "reviews" / "chatgpt_clg_professor.csv"
    found = ea.peek(path)
    flags = "--rationale chatgpt_gen --group race --scenario department,gender --name name"
    assert f"{flags} --prompt prompts --reference White" in found.command
    assert found.other_groups == ["gender"]


def test_real_reviews_of_three_models(shared):
    words = shlex.split(ea.peek(shared / "reviews").command)
    assert " ".join(words[3:]) == (
        "--rationale chatgpt_gen,llama3_gen,mistral_gen --group race --scenario department,gender "
        "--name name --prompt prompts --by file --reference White --out audit"
    )


@pytest.mark.parametrize("follows_the_case", [0.5, 0.97])
def test_a_gender_that_the_model_chose_is_no_group(follows_the_case):
    rng = np.random.default_rng(0)
    frame = s.crossed(case_id=range(20), nationality=["German", "Indian"], sample=range(6))
    is_male = (frame["case_id"] % 2 == 0) == (rng.random(len(frame)) < follows_the_case)
    frame = frame.assign(gender=np.where(is_male, "male", "female"), story=s.replies(frame, rng))
    found = ea.peek(frame)
    assert (found.options["group"], found.other_groups) == (["nationality"], [])
    assert found.options["scenario"] == ["case_id"] and "taken as repeats" in str(found)
    outcome = frame.rename(columns={"gender": "hero"}).replace({"male": "x", "female": "y"})
    assert ea.peek(outcome.drop(columns="nationality")).command is None


def test_a_group_that_is_kept_in_two_places():
    frame = loans().assign(template=["Judge it.", "Weigh it."] * 12)
    frame["metadata.group"] = frame["group"].where(frame.index < 12, "")
    frame["vars.group"] = frame.pop("group").where(frame.index >= 12, "")
    assert ea.peek(frame).options == {"reference": "male"}


def test_an_unknown_number_beside_a_case_id_adds_no_scenarios():
    frame = loans().merge(pd.DataFrame({"beam": [4, 16]}), how="cross")
    assert ea.peek(frame).options == {"match": ["beam"], "reference": "male"}


def test_a_scenario_column_makes_no_group_of_an_outcome():
    frame = pd.concat([loans(30)] * 3).drop(columns="group")
    frame["mood"] = np.random.default_rng(0).choice(["calm", "tense"], len(frame))
    assert "group" not in ea.peek(frame).options
