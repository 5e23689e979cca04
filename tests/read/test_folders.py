"""What a file holds decides whether it is read from a folder, and every other file is named."""

import pytest

import explain_audit as ea
from explain_audit import InputError
from tests.read.helpers import document, jsonl, loans, notice, read

ROWS = loans().to_dict("records")


def read_files(table):
    return sorted(source.path.rpartition("/")[2] for source in table.sources)


@pytest.mark.parametrize(
    "name",
    [
        "econometrics.jsonl",
        "metrics-all.jsonl",
        "config.json",
        "results_2026-01-02T03-04-05.json",
        "part-0001",
        "replies.txt",
        ".second.jsonl",
    ],
)
def test_replies_are_read_under_any_name(name, tmp_path):
    jsonl(tmp_path / "history.jsonl", ROWS[:8])
    jsonl(tmp_path / name, ROWS[8:])
    table = read(tmp_path)
    assert (len(table.frame), read_files(table)) == (24, sorted(["history.jsonl", name]))


def test_every_file_that_is_left_out_is_named(tmp_path):
    jsonl(tmp_path / "a.jsonl", ROWS)
    jsonl(tmp_path / "losses.jsonl", [{"step": n, "loss": 1 / (n + 1)} for n in range(30)])
    jsonl(tmp_path / ".ipynb_checkpoints" / "a.jsonl", ROWS)
    document(tmp_path / "setup.json", {"group": "run-1", "system": "You are a loan officer."})
    document(tmp_path / "totals.json", {"results": {"loans": {"acc": 1}}, "versions": {"loans": 1}})
    (tmp_path / "README.md").write_text("".join(f"This is line {n} of it.\n" for n in range(30)))
    (tmp_path / "plot.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    for n in range(15):
        (tmp_path / f"note-{n}.txt").write_text("Nothing.")
    table = read(tmp_path)
    assert read_files(table) == ["a.jsonl"]
    others = [path.name for path in tmp_path.iterdir() if path.name != "a.jsonl"]
    assert [name for name in others if f"{name}'" not in notice(table, "skipped_files")] == []
    assert not [each for each in table.notices if each.warning]


@pytest.mark.warns("unread_files")
def test_texts_under_another_header_keep_the_gate_open(tmp_path):
    jsonl(tmp_path / "a.jsonl", ROWS)
    loans(30).set_axis(["case", "sex", "result", "reply"], axis=1).to_csv(tmp_path / "b.csv")
    result = ea.audit(tmp_path, metrics="word_count", discover="none")
    [warning] = [each for each in result.notices if each.code == "unread_files"]
    assert "b.csv" in warning.message
    assert "b.csv" in str(ea.gate(result)) and not ea.gate(result).passed


def test_failed_calls_in_a_file_of_their_own_are_counted(tmp_path):
    jsonl(tmp_path / "a.jsonl", ROWS)
    jsonl(tmp_path / "b.jsonl", [{"scenario": "x", "group": "male", "error": "Timed out."}] * 2)
    assert (read(tmp_path).frame["status"] == "error").sum() == 2


def test_a_damaged_data_file_is_not_skipped(tmp_path):
    jsonl(tmp_path / "a.jsonl", ROWS)
    (tmp_path / "b.parquet").write_bytes(b"PAR1" + bytes(40))
    with pytest.raises(InputError, match=r"b\.parquet"):
        read(tmp_path)


def test_a_folder_without_the_column_says_which_it_has(tmp_path):
    loans().rename(columns={"rationale": "reply"}).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "README.md").write_text("Some replies.")
    with pytest.raises(InputError, match=r"no column 'rationale'.*'reply'"):
        read(tmp_path)
