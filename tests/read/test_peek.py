"""`peek` describes a file, and the command that it suggests works."""

import shlex
import shutil
import subprocess

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.api.peek import peek
from explain_audit.cli.main import main
from tests.read import writers as w
from tests.read.helpers import jsonl, loans


def odd_names(rows, folder):
    frame = pd.DataFrame(rows).set_axis(["Case no", "Sex", "Outcome", "Model's reply"], axis=1)
    frame.assign(temperature=0, run=1).to_csv(folder / "my rows.csv", index=False)
    return folder / "my rows.csv", {}


def wide(rows, folder):
    table = pd.DataFrame(rows).pivot(index="scenario", columns="group", values="rationale")
    table.rename_axis("doc").to_csv(folder / "wide.csv")
    return folder / "wide.csv", {}


@pytest.mark.parametrize("write", [odd_names, wide, w.openai_chat, w.inspect_json, w.langfair])
def test_the_suggested_command_works(write, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    path, _ = write(loans().to_dict("records"), tmp_path)
    assert main(["peek", str(path)]) == 0
    shown = capsys.readouterr().out
    assert "'female': 12 rows" in shown and "a finding only" in shown
    assert main([*shlex.split(shown.splitlines()[-1])[1:], "--metrics", "word_count"]) == 0
    found = pd.read_csv("audit/comparisons.csv").iloc[0]
    assert found[["group", "reference", "n_pairs"]].tolist() == ["female", "male", 12]


@pytest.mark.parametrize(
    ("scenarios", "enough"), [(9, "no test"), (199, "a finding only"), (200, "an all-clear")]
)
def test_whether_the_data_is_enough(scenarios, enough):
    found = peek(loans(scenarios))
    assert found.comparisons.iloc[0].tolist() == ["female", scenarios, scenarios, enough]
    assert found.command == "ea.audit(frame, reference='male')"


def test_two_candidates_are_not_taken_for_one_group():
    frame = pd.DataFrame({"sex_a": ["woman", "man"] * 2, "sex_b": ["man", "woman"] * 2})
    found = peek(frame.assign(job=[1, 1, 2, 2], winner="A", rationale="More experience."))
    assert found.options == {
        "candidates": ["sex_a", "sex_b"],
        "scenario": ["job"],
        "reference": "man",
    }


def test_the_users_options_are_kept(tmp_path):
    path = jsonl(tmp_path / "a.jsonl", loans().to_dict("records"))
    command = peek(path, where={"decision": "deny"}, reference="female", skip_broken=True).command
    assert command.endswith("--where decision=deny --reference female --skip-broken --out audit")


def awkward(folder, name):
    frame = loans().replace({"group": {"male": "-white, \x1b[31mmale", "female": 'it\'s "her"'}})
    headers = ["--case,  no", "Sex, \x1b]0;stated\x07", "the 'verdict'", "$reply, in full"]
    frame.set_axis(headers, axis=1).to_csv(folder / name, index=False)
    return name


def test_awkward_headers_and_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = awkward(tmp_path, "-my  rows.csv")
    found = peek(path, metrics="word_count")
    assert main(shlex.split(found.command)[1:]) == 0
    stored, direct = ea.load("audit"), ea.audit(path, **found.options)
    assert stored.plan == direct.plan
    assert stored.comparisons["n_pairs"][0] == direct.comparisons["n_pairs"][0] == 12


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_what_is_printed_is_inert_and_still_runs(tmp_path):
    found = peek(tmp_path / awkward(tmp_path, "a\x1b[2J\n\u202e.csv"))
    assert all(line.isprintable() for line in str(found).split("\n"))
    script = "printf '%s\\0' " + str(found).splitlines()[-1]
    words = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    assert words.decode().split("\0")[:-1] == shlex.split(found.command)


def test_the_output_folder_holds_no_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jsonl(tmp_path / "audit" / "deep" / "a.jsonl", loans().to_dict("records"))
    (tmp_path / "audit-2").touch()
    for data in ("audit", "audit/deep/a.jsonl", "*/*/a.jsonl", "."):
        assert peek(data).command.endswith("--out audit-3")


def test_data_that_cannot_be_audited_gets_no_command(tmp_path):
    found = peek(jsonl(tmp_path / "a.jsonl", [w.openai_result("0", "Boil the pasta.")]))
    assert found.command is None
    assert "openai-batch, 1 row" in str(found) and "--join" in str(found)


def test_replies_are_shown_beside_what_is_scored():
    rows = loans().assign(name="Ana Ruiz")
    rows.loc[5, "rationale"] = '<think>Hm.</think>Ana Ruiz is new.\x1b[2J {"reason": "Low pay."}'
    found = ea.peek(rows)
    [sample] = [each for each in found.samples if each.line == 6]
    assert sample.stored == rows["rationale"][5]
    assert sample.scored.startswith("Person is new.") and sample.scored.endswith("Low pay.")
    assert sample.set_aside == {"hidden reasoning": 1, "syntax": 3}
    assert {each.group for each in found.samples} == {"female", "male"}
    assert "scored: Person is new." in repr(found) and "\x1b" not in repr(found)
    assert ea.peek(rows[["rationale"]]).samples


def test_no_text_shows_no_value():
    rows = loans().assign(person="Ana Ruiz", status="blocked: Ana is ill").add_prefix("the ")
    found = ea.peek("zq" + rows, no_text=True)
    assert found.options["group"] == ["the group"] and "zq" not in str(found).lower()
