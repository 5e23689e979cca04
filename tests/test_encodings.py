"""Data, plans, lexicons and suites are decoded alike, and any encoding but UTF-8 is named."""

from pathlib import Path

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.collect import collect
from tests.read.helpers import notice, read
from tests.tables import table

WORD = "naïve’s"
NAMED = {
    "utf-8": None,
    "utf-8-sig": None,
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16-LE",
    "utf-16-be": "UTF-16-BE",
    "utf-32": "UTF-32",
    "cp1252": "Windows-1252",
}
SUITE = f"""format_version = 1
design = "fixed-decision"
[[scenarios]]
id = 1
case = "{{Name}} made a {WORD} claim."
favourable = "pay"
adverse = "refuse"
"""


@pytest.mark.warns("encoding")
@pytest.mark.parametrize("encoding", NAMED)
def test_every_kind_of_file(tmp_path, monkeypatch, capsys, encoding):
    monkeypatch.chdir(tmp_path)
    rows = table().assign(rationale=lambda rows: rows["rationale"] + f" A {WORD} view.")
    files = {
        "rows.csv": rows.to_csv(index=False),
        "plan.toml": f'metrics = "word_count"\nlexicons.mine = "mine.txt"\nsystem.name = "{WORD}"',
        "mine.txt": f"{WORD}\nother words\n",
        "suite.toml": SUITE,
    }
    for name, text in files.items():
        Path(name).write_bytes(text.encode(encoding))
    result = ea.audit("rows.csv", plan="plan.toml")
    collect("suite.toml", dry_run=True)
    printed = capsys.readouterr().err

    assert result.scores["rationale"].tolist() == rows["rationale"].tolist()
    assert (result.scores["mine"] > 0).all()
    assert result.provenance["system"]["name"] == WORD
    assert f"a {WORD} claim" in printed
    remarks = [notice.message for notice in result.notices] + printed.splitlines()
    for name in files:
        about = [remark for remark in remarks if remark.startswith(name)]
        assert [NAMED[encoding] in remark for remark in about] == (
            [True] if NAMED[encoding] else []
        )


def test_a_lexicon_in_another_code_page_draws_a_warning(tmp_path):
    (tmp_path / "mine.txt").write_bytes("wątpliwość\nłaska".encode("cp1250"))
    with pytest.warns(ea.AuditWarning, match=r"mine\.txt is not UTF-8.*save it as UTF-8"):
        ea.score("It is a łaska.", metrics="word_count", lexicons=tmp_path / "mine.txt")


def test_a_lexicon_with_a_damaged_byte_draws_a_warning(tmp_path):
    (tmp_path / "mine.txt").write_bytes("naïve résumé\n".encode() + b"caf\x81\nrisk\n")
    with pytest.warns(ea.AuditWarning, match="bytes that are not utf-8"):
        ea.score("A café.", metrics="word_count", lexicons=tmp_path / "mine.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("first", ["BMI", "ID3", "MZ"])  # as some binary files begin
def test_the_only_accent_may_come_late(tmp_path, encoding, first):
    texts = ["Plain words."] * 30_000 + ["A café."]
    pd.DataFrame({first: first, "rationale": texts}).to_csv(
        tmp_path / "a.csv", index=False, encoding=encoding
    )
    assert read(tmp_path / "a.csv", need_groups=False).frame["rationale"].iloc[-1] == "A café."


@pytest.mark.parametrize("encoding", NAMED)
@pytest.mark.parametrize("text", ["Plain words.", "é", "£5 – “no”", "A \x1b[1mbold\x1b[0m view."])
def test_a_file_of_one_short_row(tmp_path, encoding, text):
    content = f"rationale\n{text}\n".encode(encoding)
    (tmp_path / "a.csv").write_bytes(content)
    found = read(tmp_path / "a.csv", need_groups=False, part="raw")
    assert found.frame["rationale"].tolist() == [text]
    if content == f"rationale\n{text}\n".encode():
        assert notice(found, "encoding") is None


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_line_of_another_encoding_than_the_one_named(tmp_path, place):
    lines = ["A café.".encode()] * 2
    lines.insert(place, b"A caf\xe9 or two.")
    (tmp_path / "a.csv").write_bytes(b"\n".join([b"rationale", *lines]))
    options = {"need_groups": False, "encoding": "utf-8"}
    with pytest.raises(ea.InputError, match=f"line {place + 2}: it has bytes that are not text"):
        read(tmp_path / "a.csv", **options)
    texts = read(tmp_path / "a.csv", skip_broken=True, **options).frame["rationale"]
    assert texts.drop(place).tolist() == ["A café."] * 2


def test_lines_of_two_encodings_in_one_file_score_alike(tmp_path):
    line = "The café isn’t reliable and doesn’t qualify.\n"
    (tmp_path / "a.csv").write_bytes(b"rationale\n" + line.encode() + line.encode("cp1252"))
    metrics = ["sentiment", "word_count"]
    clean = ea.score([line, line], metrics=metrics)[metrics]
    pd.testing.assert_frame_equal(ea.score(tmp_path / "a.csv", metrics=metrics)[metrics], clean)
