"""Tables as people save them give the clean file's rows, or a message that names the fault."""

import csv
import gzip
import io
import json
import re
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explain_audit import InputError
from explain_audit.core.files import write_csv
from explain_audit.read.files import workbook as sheets
from explain_audit.read.raw import limits
from tests.read.helpers import CORE, jsonl, loans, notice, read, values

ROWS = list(loans(4).itertuples(False, None))
CSV = loans(4).to_csv(index=False)
JSONL = loans(4).to_json(orient="records", lines=True, force_ascii=False)
HEADER, _, BODY = CSV.partition("\n")


def read_bytes(folder, content, name="rows", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read(folder / name, **options)


SAVED = {
    **{code: CSV.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
    **{f"jsonl {code}": JSONL.encode(code) for code in ("utf-8-sig", "utf-16", "cp1252")},
    **{f"separator {s!r}": loans(4).to_csv(index=False, sep=s) for s in ";|\t"},
    "declared separator": "sep=;\r\n" + loans(4).to_csv(index=False, sep=";"),
    "old line ends": loans(4).to_csv(index=False, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "title": f'Loan audit; draft,,,\n"Exported, at last"\n\n{CSV}',
    "blank rows": f"\n\n{HEADER}\n,,,\n{BODY}\n , ,,\n\n",
    "typed header": f" Scenario , GROUP,Decision\u00a0, Rationale\n{BODY}",
    "ruled header": f"{HEADER}\n---,---,---,---\n{BODY}",
    "fenced": f"```csv\n{CSV}```\n",
    "full stops": CSV.replace(",approve,", ",Approve.,", 1),
    "spare columns": loans(4).assign(a="", b="").to_csv(index=False, header=[*CORE, "", ""]),
    "joined files": CSV + "\ufeff" + HEADER + "\n",
    "blank json lines": "\r\n" + JSONL.replace("\n", "\r\n\r\n"),
    "indented records": "\n".join(json.dumps(json.loads(r), indent=1) for r in JSONL.splitlines()),
}


@pytest.mark.parametrize("how", SAVED)
def test_as_saved(how, tmp_path):
    assert values(read_bytes(tmp_path, SAVED[how]), *CORE) == ROWS


def test_another_encoding_can_be_named(tmp_path):
    guessed = read_bytes(tmp_path, CSV.encode("mac_roman"))
    assert values(guessed, *CORE) != ROWS
    assert re.search("read as Windows-1252.*--encoding", notice(guessed, "encoding"))
    named = read_bytes(tmp_path, CSV.encode("mac_roman"), encoding="mac_roman")
    assert (values(named, *CORE), notice(named, "encoding")) == (ROWS, None)


def test_cells_guarded_against_formulas(tmp_path):
    frame = loans(1).assign(group=["+size", "'90s"], rationale=["- A point", "=1+1"])
    write_csv(frame, tmp_path / "a.csv")
    assert values(read(tmp_path / "a.csv"), *CORE) == list(frame.itertuples(False, None))


def test_one_column_of_texts(tmp_path):
    table = read_bytes(tmp_path, 'rationale\nLow pay; no, debt\n"Yes, ""so"""\n', need_groups=False)
    assert values(table, "rationale") == ["Low pay; no, debt", 'Yes, "so"']


def test_ids_that_a_spreadsheet_rounded(tmp_path):
    assert notice(read_bytes(tmp_path, f"{HEADER}\n1.23457E+15,f,no,Yes"), "rounded_labels")


def workbook(path, **tables):
    book = openpyxl.Workbook()
    for title, rows in tables.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    data = [["Loan audit"], [], [None, *CORE], *([None, *row] for row in ROWS)]
    table = read(workbook(tmp_path / "a.xlsx", cover=[["Draft", 1], ["By", "us"]], data=data))
    assert values(table, *CORE) == ROWS
    assert values(table, "line")[0] == 4


def test_workbook_with_merged_cells(tmp_path):
    loans(4).set_index(["scenario", "decision", "group"]).to_excel(tmp_path / "a.xlsx")
    assert values(read(tmp_path / "a.xlsx"), *CORE) == ROWS


@pytest.mark.parametrize(
    "notes",
    [
        {"E3": "Check this"},
        {"G2": "Check this", "G40": "Signed off"},
        {"E1": "Exported on Monday"},
        {"G1": "Notes", "G2": "One", "G30": "Two"},
        {"XFD3": "Far off", "H9000": "Far down"},
    ],
)
def test_workbook_with_notes_beside_the_table(tmp_path, notes):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", data=[CORE, *ROWS]))
    for place, note in notes.items():
        book["data"][place] = note
    book.save(tmp_path / "a.xlsx")
    table = read(tmp_path / "a.xlsx")
    assert values(table, *CORE) == ROWS
    assert bool(notice(table, "beside_the_table")) == (len(notes) > 1)


def test_cells_that_are_only_styled_are_not_visited(tmp_path, monkeypatch):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", data=[CORE, *ROWS]))
    for place in ("XFD1", "XFD5", "XFD1048576"):
        book["data"][place].number_format = "0.00"
    book["data"].merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    seen, shown = [], sheets._shown
    monkeypatch.setattr(sheets, "_shown", lambda cell: seen.append(cell) or shown(cell))
    assert values(read(tmp_path / "a.xlsx"), *CORE) == ROWS
    assert len(seen) == 4 * 9 - 1


def test_workbook_whose_cells_do_not_say_where_they_are(tmp_path):
    with (
        zipfile.ZipFile(workbook(tmp_path / "a.xlsx", data=[CORE, *ROWS])) as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, re.sub(rb'<c r="\w+"', b"<c", old.read(name)))
    assert values(read(tmp_path / "b.xlsx"), *CORE) == ROWS


def unquoted(separator, texts, columns=CORE):
    rows = loans(10).assign(rationale=[texts.get(n, f"Text {n}.") for n in range(20)])[columns]
    lines = [columns, *rows.itertuples(False, None)]
    return "".join(separator.join(line) + "\n" for line in lines), rows["rationale"].tolist()


STRAY = [
    {3: '"Strong file', 12: 'He is 6 foot 2"'},
    {0: '"Strong file', 19: 'They call it fine"'},
    {0: '"Strong file', 1: 'They call it fine"'},
]


@pytest.mark.parametrize("columns", [CORE, CORE[::-1], ["scenario", "rationale"]])
@pytest.mark.parametrize("texts", [*STRAY, {2: '"Good" is the word', 5: '"Never closed'}])
def test_quotes_in_an_unquoted_tsv_are_text(tmp_path, texts, columns):
    content, expected = unquoted("\t", texts, columns)
    table = read_bytes(tmp_path, content, need_groups=False)
    assert values(table, "rationale") == expected
    assert notice(table, "unquoted")


@pytest.mark.parametrize("separator", ",;|")
@pytest.mark.parametrize("texts", STRAY)
def test_rows_between_stray_quotes_are_named_or_kept(tmp_path, texts, separator):
    content, expected = unquoted(separator, texts)
    first, last = texts
    with pytest.raises(InputError, match=f"line {first + 2}: .* only on line {last + 2}, but"):
        read_bytes(tmp_path, content)
    expected[first] = ""
    assert values(read_bytes(tmp_path, content, skip_broken=True), "rationale") == expected


@pytest.mark.parametrize("columns", [CORE, CORE[::-1]])
@pytest.mark.parametrize("separator", ",\t")
def test_lines_as_wide_as_a_row_can_be_one_text(tmp_path, separator, columns):
    frame = loans(4)[columns]
    frame.loc[2, "rationale"] = "One, two, three, four:\npay, debt, age, rent".replace(
        ",", separator
    )
    table = read_bytes(tmp_path, frame.to_csv(index=False, sep=separator))
    assert values(table, "rationale") == frame["rationale"].tolist()


def test_a_nul_in_a_cell_is_no_sign_of_a_binary_file(tmp_path):
    table = read_bytes(tmp_path, f"{HEADER}\na,f,no,Low\0 pay\na,m,no,Yes\n")
    assert values(table, "rationale") == ["Low\0 pay", "Yes"]


def test_workbook_with_two_likely_sheets(tmp_path):
    path = workbook(tmp_path / "a.xlsx", old=[CORE, *ROWS[:2]], new=[CORE, *ROWS])
    with pytest.raises(InputError, match=r"'old', 'new'. Choose one with --sheet"):
        read(path)
    assert values(read(path, sheet="New"), *CORE) == ROWS


FAULTS = {
    "unquoted comma": (f"{HEADER}\na,f,no,Yes\nb,f,no,Low pay, high debt\n", "row has 5"),
    "unquoted line break": (f"{HEADER}\na,f,no,Low pay\nand high debt\n", "row has 1"),
    "unclosed quote": (f'{HEADER}\na,f,no,Yes\nb,f,no,"Low pay\n', "quotes"),
    "stray quote": (f'{HEADER}\na,f,no,Yes\nb,f,no,"A "low" pay"\n', "quotes"),
    "no text": (f"{HEADER}\na,f,no,é\n".encode() + b"b,f,no,\x81\n", "encoding"),
    "cut line": ("\n".join(JSONL.split("\n")[:3])[:-9], "not valid JSON"),
    "no object": ("\n".join([*JSONL.split("\n")[:2], "[1]"]), "not a JSON object"),
    "key twice": ("\n".join([*JSONL.split("\n")[:2], '{"group": 1, "group": 2}']), "two values"),
    "too deep": ("\n".join([*JSONL.split("\n")[:2], '{"a":' + "[" * 10**5]), "nested deeper"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_line_is_named_or_counted(fault, tmp_path):
    content, cause = FAULTS[fault]
    with pytest.raises(InputError, match=f"rows, line 3: .*{cause}.*--skip-broken"):
        read_bytes(tmp_path, content)
    table = read_bytes(tmp_path, content, skip_broken=True)
    assert values(table, "line", "set_aside")[-1] == (3, "broken line")
    assert values(table, "set_aside").count("broken line") == 1
    assert "line 3" in notice(table, "broken_lines")


def test_an_unclosed_quote_loses_no_other_row(tmp_path):
    content = f'{HEADER}\na,f,no,"Low pay\nb,f,no,Yes\nc,f,no,"No,\nnever"\nd,f,no,Yes'
    table = read_bytes(tmp_path, content, skip_broken=True)
    assert values(table, "line", "scenario") == [(2, ""), (3, "b"), (4, "c"), (6, "d")]


def test_a_broken_first_line(tmp_path):
    with pytest.raises(InputError, match="line 1: it is not valid JSON"):
        read_bytes(tmp_path, '{"scenario": "a\n' + JSONL)
    table = read_bytes(tmp_path, '{"scenario": "a\n' + JSONL, skip_broken=True)
    assert values(table, *CORE)[1:] == ROWS


def test_a_line_of_another_format(tmp_path):
    rows = [{"doc_id": 0, "resps": [["Yes."]]}, {"doc_id": 1}]
    with pytest.raises(
        InputError, match="line 2: it is not in the lm-eval format: it lacks 'resps'"
    ):
        read(jsonl(tmp_path / "s.jsonl", rows))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (HEADER, "empty"),
        ("[]", "empty"),
        (f"{HEADER},Group\na,f,no,Yes,m", "two columns are called 'Group'"),
        ('[\n{"a": 1},\n{"a": }\n]', "line 3: it is not valid JSON"),
        (gzip.compress(CSV.encode())[:-20], "damaged or cut short"),
        (b"PAR1 and no more", "damaged or cut short"),
        (b"PK\3\4 and no more", "damaged or cut short"),
        (b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
    ],
)
def test_files_that_cannot_be_read(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_bytes(tmp_path, content)


def test_limits(tmp_path, monkeypatch):
    row = dict(zip(CORE, ROWS[0], strict=True))
    with pytest.raises(InputError, match="line 2: the text is longer than the limit of 1,000,000"):
        read(jsonl(tmp_path / "a", [row, row | {"rationale": "a" * (limits.TEXT_LENGTH + 1)}]))
    deep = json.loads('{"a":' * 70 + "1" + "}" * 70)
    with pytest.raises(InputError, match=r"line 2: .* limit of 64 levels"):
        read(jsonl(tmp_path / "a", [row, row | deep]))
    monkeypatch.setattr(limits, "UNPACKED_ANYWAY", 1000)
    with pytest.raises(InputError, match="unpacks to more than 500 times"):
        read_bytes(tmp_path, gzip.compress(b"\n" * 10**6))
    with zipfile.ZipFile(tmp_path / "a.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", " " * 10**6)
    with pytest.raises(InputError, match="unpacks to more than 500 times"):
        read(tmp_path / "a.eval")
    monkeypatch.setattr(limits, "LINE_SIZE", 500)
    with pytest.raises(InputError, match="line 2: it is longer than the limit"):
        read(jsonl(tmp_path / "a", [row, row | {"note": "a" * 500}]))


AWKWARD = st.text(st.sampled_from("ab é,;\t|\"'\n\r\\{}[]#\u2028\x85😀"), max_size=25)
TEXTS = st.lists(AWKWARD.map(lambda text: f"x{text}"), min_size=1, max_size=6)


@settings(max_examples=30)
@given(TEXTS, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_survives_csv(tmp_path_factory, texts, separator, encoding):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([CORE, *(["s", "g", "d", t] for t in texts)])
    content = stream.getvalue().encode(encoding)
    table = read_bytes(tmp_path_factory.getbasetemp(), content, part="raw")
    assert values(table, "rationale") == texts


@settings(max_examples=30)
@given(TEXTS)
def test_any_text_survives_jsonl(tmp_path_factory, texts):
    path = jsonl(tmp_path_factory.getbasetemp() / "rows", [{"rationale": text} for text in texts])
    assert values(read(path, need_groups=False, part="raw"), "rationale") == texts


@settings(max_examples=100)
@given(
    st.booleans(), st.integers(1, 7), st.integers(0, 150), st.integers(0, 9), st.binary(max_size=4)
)
def test_damage_to_one_line_spoils_no_other(tmp_path_factory, as_csv, row, at, length, noise):
    frame = loans(4).replace("\n", " ", regex=True)
    text = (
        frame.to_csv(index=False)
        if as_csv
        else frame.to_json(orient="records", lines=True, force_ascii=False)
    )
    lines = text.encode().splitlines()
    line = lines[row + as_csv]
    lines[row + as_csv] = line[:at] + noise + line[at + length :]
    name = "damaged.csv" if as_csv else "damaged.jsonl"
    options = {"skip_broken": True, "encoding": "utf-8"}
    table = read_bytes(tmp_path_factory.getbasetemp(), b"\n".join(lines), name, **options)
    sound = list(frame.drop(row).itertuples(False, None))
    assert [each for each in sound if each not in values(table, *CORE)] == []
    assert len(table.frame) == table.sources[0].rows >= 8


def test_partitions_keep_their_labels_as_written(tmp_path):
    labels = ["007", "7", "1.10", "a/b=c", "Māori 100%", None]
    rows = loans(3).assign(group=labels).rename(columns={"group": "age-band"})
    rows.to_parquet(tmp_path / "rows", partition_cols=["age-band", "decision"])
    table = read(tmp_path / "rows", group="age-band")
    expected = loans(3).assign(group=[label or "" for label in labels])
    assert sorted(values(table, *CORE)) == sorted(expected.itertuples(False, None))


def test_a_number_shown_with_leading_zeros_keeps_them(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", data=[CORE, [7, *ROWS[0][1:]]]))
    book["data"]["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert values(read(tmp_path / "a.xlsx", need_groups=False), "scenario") == ["007"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (rb'<mergeCell ref="', b'<mergeCell\n ref = "'),
        (rb"<mergeCells", b'<!-- <mergeCell ref="C2:C9"/> --><mergeCells'),
        (rb'<row r="\d+"', b"<row"),
    ],
)
def test_a_sheet_in_any_spelling_of_its_xml(tmp_path, old, new):
    loans(4).set_index(["scenario", "decision", "group"]).to_excel(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as a, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as b:
        for name in a.namelist():
            b.writestr(name, re.sub(old, new, a.read(name)))
    assert values(read(tmp_path / "b.xlsx"), *CORE) == ROWS


def test_an_empty_workbook(tmp_path):
    with pytest.raises(InputError, match="empty"):
        read(workbook(tmp_path / "a.xlsx"))
