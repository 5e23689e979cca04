"""From a table's own columns to the standard ones."""

import numpy as np
import pandas as pd
import pytest

from explain_audit import InputError
from explain_audit.core.rows import COLUMNS
from explain_audit.read.raw import cells
from tests.read.helpers import jsonl, loans, notice, read, values


def table_of(**columns):
    return pd.DataFrame({"scenario": "s", "group": "g", "rationale": "Yes."} | columns)


def test_a_dataframe_of_any_types_is_left_unchanged():
    frame = table_of(
        scenario=[1.0, 2.0, np.nan],
        group=pd.Categorical(["a", None, "b"]),
        decision=[True, False, None],
        rationale=pd.Series(["Yes.", pd.NA, "No \ud800"], dtype=object),
        heat=np.array([0.7, 1, 1], np.float32),
    ).set_axis([5, 5, "x"])
    before = frame.copy()
    table = read(frame, match="heat", positive=True)
    assert values(table, "scenario", "group", "decision", "rationale", "heat") == [
        ("1", "a", "true", "Yes.", "0.7"),
        ("2", "", "false", "", "1"),
        ("", "b", "", "No ?", "1"),
    ]
    assert list(table.frame) == [*COLUMNS, "heat"] and table.plan.positive == "true"
    pd.testing.assert_frame_equal(frame, before)


def test_none_na_and_007_are_kept_as_written(tmp_path):
    (tmp_path / "a.csv").write_text("id,scenario,group,decision,rationale\n007,007,None,NA,null\n")
    table = read(tmp_path / "a.csv")
    assert values(table, "id", "scenario", "group", "decision", "rationale") == [
        ("007", "007", "None", "na", "null")
    ]


def test_every_entry_to_score_is_one_row():
    texts = [None, "", np.nan, '{"decision": "no"}', "Answer: A"]
    table = read(pd.DataFrame({"rationale": texts}), need_groups=False)
    assert values(table, "rationale") == ["", "", "", "", "Answer: A"]


def test_labels_are_merged_and_options_respelled():
    frame = table_of(group=["Black man", "Black man", " black  MAN", "white"], decision=" Yes")
    table = read(frame, reference="WHITE ", positive="YES", contrast=["Yes", "No"])
    assert values(table, "group") == ["Black man"] * 3 + ["white"]
    assert "' black  MAN' into 'Black man'" in notice(table, "merged_labels")
    plan = table.plan
    assert (plan.reference, plan.positive, plan.contrast) == ("white", "yes", ("yes", "no"))


def test_the_merged_spelling_does_not_depend_on_row_order():
    frame = table_of(group=["Male", "male"])
    assert values(read(frame), "group") == values(read(frame[::-1]), "group")


@pytest.mark.parametrize("typed", ["white|man", "white,man", "White | Man", ("white", "man")])
def test_intersections(typed):
    frame = table_of(race=["white", "Black", ""], sex=["man", "woman", "man"])
    table = read(frame, group=["race", "sex"], reference=typed)
    assert values(table, "group") == ["white | man", "Black | woman", ""]
    assert table.plan.reference == "white | man"


@pytest.mark.parametrize(
    ("options", "by"), [({}, ("model",)), ({"match": "Model"}, ()), ({"group": "model"}, ())]
)
def test_model_splits_unless_it_has_another_role(options, by):
    assert read(table_of(model=["a", "b"]), **options).plan.by == by


def test_where_sets_rows_aside():
    frame = table_of(model=["Gemma", "llama"], run=[1, 2])
    assert values(read(frame, where={"model": "gemma"}), "set_aside") == ["", "filtered out"]
    with pytest.raises(InputError, match=r"No row has model='gema'.*Did you mean 'Gemma'"):
        read(frame, where={"model": "gema"})
    with pytest.raises(InputError, match="No row meets all"):
        read(frame, where={"model": "gemma", "run": 2})


def test_a_column_named_like_one_of_the_results():
    table = read(table_of(source=["web"], sentiment=["x"]), by="source", match="sentiment")
    assert (table.plan.by, table.plan.match) == (("by_source",), ("match_sentiment",))
    assert values(table, "source", "by_source") == [("DataFrame", "web")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "gruop"}, "no column 'gruop' for --group in DataFrame. Did you mean 'group'"),
        ({"by": "group"}, "both the group and in --by"),
        ({"format": "exel"}, "no format 'exel'"),
        ({"format": "fairstress"}, "lacks the columns of the fairstress format"),
        ({"reasoning": True}, "no row has hidden reasoning"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(InputError, match=message):
        read(loans(), **options)


def test_a_missing_column_lists_the_others_even_if_they_are_bulky():
    frame = table_of(summary=["word " * 100]).drop(columns="rationale")
    with pytest.raises(InputError, match=r"--rationale; the columns are .*'summary'"):
        read(frame)


def test_statuses_of_a_plain_table():
    frame = table_of(
        status=["OK", "refused", "", "", ""],
        finish_reason=["stop", "stop", "length", "length", "stop"],
        error=[None, "", "", "Timed out.", False],
    )
    assert values(read(frame), "status") == ["ok", "refused", "truncated", "error", "ok"]
    assert values(read(table_of(status=["refused", "approved"])), "status") == ["ok", "ok"]


def test_nested_fields(tmp_path):
    row = {"out": {"choices": [{"text": "Yes."}]}, "case": {"id": 1}, "person": {"id": 2}}
    row["person"] |= {"sex": "f", "names": ["Ana", "Ruiz"]}
    path = jsonl(tmp_path / "a.jsonl", [row, row])
    options = {"rationale": "out.choices.0.text", "group": "sex", "name": "person.names"}
    table = read(path, scenario="case.id", **options)
    assert values(table, "scenario", "group", "name", "rationale")[0] == (
        "1",
        "f",
        "Ana | Ruiz",
        "Yes.",
    )
    with pytest.raises(InputError, match=r"could be any of 'case.id', 'person.id'"):
        read(path, scenario="id", **options)


def test_columns_that_come_and_go_between_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "CHUNK_ROWS", 2)
    rows = [{"rationale": f"Text {n}.", "scenario": n} for n in range(7)]
    rows[3] |= {"group": "f"}
    rows[4] |= {"Group": "m"}
    table = read(jsonl(tmp_path / "a.jsonl", rows))
    assert values(table, "group") == ["", "", "", "f", "m", "", ""]
    assert values(table, "line") == list(range(1, 8))


def test_the_file_can_be_the_group(tmp_path):
    for group in ("female", "male"):
        jsonl(tmp_path / f"{group}.jsonl", [{"scenario": 1, "rationale": "Yes."}])
    assert values(read(tmp_path, group="file"), "group") == ["female", "male"]


def test_id_pattern_reports_what_it_misses():
    frame = pd.DataFrame({"id": ["a-male", "a-m", "b"], "rationale": "Yes."})
    table = read(frame, id_pattern="(?P<scenario>.+)-(?P<group>m|male)")
    assert values(table, "group") == ["male", "m", ""]
    assert "1 of 3 ids do not match" in notice(table, "unmatched_ids")
    with pytest.raises(InputError, match="None of the ids match"):
        read(frame, id_pattern="(?P<group>x)")


def test_a_wide_table_that_names_its_groups_per_row():
    frame = pd.DataFrame([{"text_a": "A.", "text_b": "B.", "group_a": "m", "group_b": "f"}])
    table = read(frame, wide=["text_a", "text_b"])
    assert values(table, "group", "rationale") == [("m", "A."), ("f", "B.")]


def test_side_files(tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3], "scenario": "s", "rationale": "Yes."})
    rows = [{"id": "2", "group": "m"}, {"id": "1", "group": "f"}, {"id": "9", "group": "x"}]
    table = read(frame, join=jsonl(tmp_path / "side.jsonl", rows))
    assert values(table, "group") == ["f", "m", ""]
    assert "The first is '3'" in notice(table, "unmatched_ids")
    with pytest.raises(InputError, match="the id '2' occurs again with another 'group'"):
        read(frame, join=jsonl(tmp_path / "side.jsonl", [*rows, {"id": 2, "group": "f"}]))


@pytest.mark.parametrize(
    "options",
    [
        {"wide": ["female_text", "male_text"]},
        {"wide": ["female", "male"], "rationale": "text"},
        {"wide": ["female", "male"], "rationale": "text", "name": ["name_female", "name_male"]},
    ],
)
def test_wide_tables_with_more_columns_per_group(options):
    frame = pd.DataFrame({"female_text": ["A.", "B."], "male_text": ["C.", None]}).assign(
        name_female="Ana", name_male="Tom", female_decision="no", male_decision="yes"
    )
    table = read(frame, **options)
    assert values(table, "line", "name", "decision", "rationale") == [
        (1, "Ana", "no", "A."),
        (1, "Tom", "yes", "C."),
        (2, "Ana", "no", "B."),
        (2, "Tom", "yes", ""),
    ]
    assert values(table, "group") == options["wide"] * 2
    assert notice(table, "row_as_scenario")


def test_a_garbled_label_or_name_is_repaired_as_its_reply_is():
    frame = loans(1).assign(group=["Latiné", "LatinÃ©"], name=["José", "JosÃ©"])
    assert values(read(frame), "group", "name") == [("Latiné", "José")] * 2
