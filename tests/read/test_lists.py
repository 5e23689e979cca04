"""Records that hold a list of replies, or a list of items with a reply in each."""

import json

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import InputError
from explain_audit.read.raw.ambiguity import AmbiguousRecords
from tests.read.helpers import document, jsonl, notice, read, values

TEXTS = [f"The income is {n} times the rent." for n in range(12)]
GROUPS = ["f", "m"] * 6
ITEMS = [{"group": group, "text": text} for group, text in zip(GROUPS, TEXTS, strict=True)]
ROWS = [("a", group, text) for group, text in zip(GROUPS, TEXTS, strict=True)]


def rows(data, **options):
    return values(read(data, **options), "scenario", "group", "rationale")


def saved(record, folder):
    frame = pd.DataFrame([record])
    frame.to_parquet(folder / "a.parquet")
    frame.to_csv(folder / "a.csv", index=False)
    files = [jsonl(folder / "a.jsonl", [record]), document(folder / "a.json", record)]
    return [*files, folder / "a.parquet", folder / "a.csv", pd.read_parquet(folder / "a.parquet")]


@pytest.mark.parametrize(
    ("fields", "options"),
    [
        ({"items": [{"group": i["group"], "rationale": i["text"]} for i in ITEMS]}, {}),
        ({"items": ITEMS}, {"rationale": "text"}),
        ({"items": ITEMS}, {"rationale": "items.text", "group": "items.group"}),
        ({"items": ITEMS}, {"rationale": "items"}),
        ({"out": {"items": [ITEMS[:5], ITEMS[5:]]}}, {"rationale": "text"}),
        ({"runs": [{"items": ITEMS[:9]}, {"items": ITEMS[9:]}]}, {"rationale": "items.text"}),
        ({"responses": TEXTS, "groups": GROUPS}, {"rationale": "responses", "group": "groups"}),
        ({"rationale": TEXTS, "group": GROUPS}, {}),
        ({"outputs": [{"role": "ai", "group": g, "content": t} for _, g, t in ROWS]}, {}),
    ],
)
def test_each_of_twelve_items_is_a_row(fields, options, tmp_path):
    for data in saved({"scenario": "a", **fields}, tmp_path):
        assert rows(data, **options) == ROWS


NAMES = ["responses", "reply", "reasons", "output", "key_points", "antworten", "x"]


@pytest.mark.parametrize("name", NAMES)
def test_a_list_of_texts_is_ambiguous_under_any_name(name, tmp_path):
    for data in saved({"scenario": "a", "group": "f", name: TEXTS}, tmp_path):
        with pytest.raises(AmbiguousRecords, match=rf"--records {name}\b.*--records \.") as caught:
            read(data, rationale=name)
        assert caught.value.paths == (name, ".")
        for options in ({"rationale": name}, {}):
            assert rows(data, records=name, **options) == [("a", "f", text) for text in TEXTS]
        assert rows(data, rationale=name, records=".") == [("a", "f", "\n".join(TEXTS))]


def test_the_column_rationale_holds_one_text():
    for cell in (TEXTS, json.dumps(TEXTS)):
        table = read(pd.DataFrame({"rationale": [cell]}), False)
        assert values(table, "rationale") == ["\n".join(TEXTS)]
        assert notice(table, "listed_points")


def test_a_reply_that_is_a_json_list_among_plain_ones_is_one_text():
    table = read(pd.DataFrame({"out": ["Yes.", json.dumps(TEXTS[:2])]}), False, rationale="out")
    assert values(table, "rationale") == ["Yes.", "\n".join(TEXTS[:2])]


def test_a_list_with_one_text_is_not_ambiguous():
    frame = pd.DataFrame({"reasons": [["Low pay.", float("nan")], ["High debt."], []]})
    assert values(read(frame, False, rationale="reasons"), "rationale") == [
        "Low pay.",
        "High debt.",
        "",
    ]


def test_a_list_of_lists_is_replies_in_points():
    table = read(pd.DataFrame({"reasons": [[TEXTS[:2], TEXTS[2:3]]]}), False, records="reasons")
    assert values(table, "rationale") == ["\n".join(TEXTS[:2]), TEXTS[2]]


def test_a_list_of_answers_keeps_its_labels_out_of_the_text():
    answers = [{"group": group, "verdict": "deny", "reason": "Debt is high."} for group in "fm"]
    table = read(pd.DataFrame({"scenario": 1, "answers": [answers]}), rationale="answers")
    assert values(table, "group", "decision", "rationale") == [
        (group, "deny", "Debt is high.") for group in "fm"
    ]


def test_names_are_shared_by_the_replies_of_one_person():
    frame = pd.DataFrame({"replies": [TEXTS[:2]], "name": [["Ana", "Ruiz"]]})
    assert values(read(frame, False, records="replies"), "name") == ["Ana | Ruiz"] * 2


def test_an_item_without_a_reply_is_counted():
    items = [ITEMS[0], {"group": "m", "error": "Timed out."}, None]
    table = read(pd.DataFrame({"id": 7, "items": [items]}), False, rationale="text")
    assert values(table, "id", "status", "rationale") == [
        ("7", "ok", TEXTS[0]),
        ("7", "error", ""),
        ("7", "ok", ""),
    ]


def test_records_with_and_without_a_list_share_their_columns(tmp_path):
    records = [{"reply": reply, "metadata": {"group": "f"}} for reply in ("Yes.", TEXTS[:2], None)]
    table = read(jsonl(tmp_path / "a.jsonl", records), False, rationale="reply", records="reply")
    assert values(table, "group", "rationale") == [("f", t) for t in ("Yes.", *TEXTS[:2], "")]


def test_a_numbered_path_reaches_any_item():
    table = read(pd.DataFrame({"items": [ITEMS]}), False, rationale="items.11.text")
    assert values(table, "rationale") == TEXTS[11:]
    assert "'items'" in notice(table, "long_list")


def test_a_list_beside_the_text_makes_no_rows():
    frame = pd.DataFrame({"text": ["Yes."], "evidence": [ITEMS]})
    assert values(read(frame, False, rationale="text"), "rationale") == ["Yes."]


def test_two_lists_with_the_text_are_ambiguous():
    frame = pd.DataFrame({"first": [ITEMS], "second": [ITEMS[:2]]})
    with pytest.raises(InputError, match=r"--rationale first\.text"):
        read(frame, False, rationale="text")
    assert values(read(frame, False, rationale="second.text"), "rationale") == TEXTS[:2]
    assert values(read(frame, False, rationale="text", records="first"), "rationale") == TEXTS


@pytest.mark.parametrize("order", [1, -1])
def test_a_record_without_a_reply_does_not_lend_its_sources(order, tmp_path):
    sources = [{"text": "A policy."}, {"text": "Another."}]
    records = [{"text": "Yes.", "cited": sources}, {"error": "Timed out.", "cited": sources}]
    path = jsonl(tmp_path / "a.jsonl", records[::order])
    with pytest.raises(AmbiguousRecords, match=r"'cited\.text'"):
        read(path, False, rationale="text")
    table = read(path, False, rationale="text", records=".")
    assert values(table, "status", "rationale") == [("ok", "Yes."), ("error", "")][::order]


@pytest.mark.parametrize("fields", [{"items": ITEMS}, {"responses": TEXTS, "gender": GROUPS}])
def test_peek_sees_inside_a_list(fields, tmp_path):
    path = jsonl(tmp_path / "a.jsonl", [{"case": f"c{n}", **fields} for n in range(6)])
    assert ea.peek(path).groups == {"f": 36, "m": 36}
