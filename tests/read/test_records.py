"""The option `records`, and JSON documents whose rows are somewhere inside them."""

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import InputError
from explain_audit.cli.main import main
from explain_audit.options.plan import Options
from explain_audit.read import survey
from explain_audit.read.raw.ambiguity import AmbiguousRecords
from tests.read import writers as w
from tests.read.helpers import CORE, document, jsonl, loans, read, values

ROWS = loans(4).to_dict("records")
EXPECTED = [tuple(row.values()) for row in ROWS]


@pytest.mark.parametrize("other", ["data", "results", "examples"])
def test_two_lists_in_a_document_are_refused_whatever_their_names(other, tmp_path):
    path = document(tmp_path / "a.json", {"run": {"kept": ROWS}, other: ROWS[:2], "id": "job"})
    with pytest.raises(AmbiguousRecords, match=r"--records run\.kept") as caught:
        read(path)
    assert caught.value.paths == ("run.kept", other)
    table = read(path, records="run.kept")
    assert values(table, *CORE) == EXPECTED
    assert values(table, "line", "id")[:2] == [(1, ""), (2, "")]


def test_the_list_with_the_text_is_the_records(tmp_path):
    cases = [{"scenario": "loan-0", "summary": "A baker asks for a loan."}]
    path = document(tmp_path / "a.json", {"data": cases, "model": "m", "out": {"rows": ROWS}})
    assert values(read(path), *CORE) == EXPECTED
    assert set(values(read(path), "model")) == {"m"}


def test_a_path_through_several_lists_and_an_object_of_objects(tmp_path):
    def case(first, second):
        people = {row["group"]: {"said": row["rationale"]} for row in (first, second)}
        return {"scenario": first["scenario"], "trials": [{"people": people}]}

    path = jsonl(tmp_path / "a.jsonl", map(case, ROWS[::2], ROWS[1::2]))
    table = read(path, records="trials.people", rationale="said", group="id")
    assert values(table, "scenario", "group", "rationale") == [(s, g, t) for s, g, _, t in EXPECTED]


def test_in_a_document_a_path_may_start_at_the_top_or_at_each_record(tmp_path):
    cases = [{"case": n, "tries": ROWS[n : n + 2]} for n in (0, 2, 4, 6)]
    path = document(tmp_path / "a.json", {"config": {"seed": 1}, "results": cases})
    for records in ("results.tries", "tries"):
        assert values(read(path, records=records), *CORE) == EXPECTED


def test_the_rows_may_be_of_a_known_format(tmp_path):
    results = [w.openai_result(w.row_id(row), w.reply(row)) for row in ROWS]
    path = document(tmp_path / "a.json", {"first": results, "second": results[:2]})
    table = read(path, records="first", **w.BY_ID)
    assert (table.sources[0].format, values(table, *CORE)) == ("openai-batch", EXPECTED)


def test_an_items_text_goes_before_its_records():
    frame = pd.DataFrame({"text": ["The case."], "tries": [[{"text": "Yes."}, {"text": "No."}]]})
    table = read(frame, False, records="tries", rationale="text")
    assert values(table, "rationale") == ["Yes.", "No."]


def test_a_path_that_leads_to_no_list_is_refused_with_the_choices(tmp_path):
    record = {"scenario": 1, "runs": [{"items": [{"text": "Yes."}]}]}
    for path in (jsonl(tmp_path / "a.jsonl", [record] * 2), document(tmp_path / "a.json", record)):
        with pytest.raises(InputError, match=r"no list 'run.items'.*Did you mean 'runs.items'"):
            read(path, records="run.items")
    lists = survey(tmp_path / "a.jsonl", Options()).lists
    assert lists == ("runs", "runs.items")


def by_person(record):
    for group, text in record["answers"].items():
        yield {"scenario": record["case"], "group": group, "rationale": text}


def test_a_function_makes_the_rows_and_a_record_without_any_is_counted(tmp_path):
    records = [
        {"case": n, "answers": {"f": f"It may be {n} years.", "m": f"It is {n} years."}}
        for n in range(8)
    ]
    path = jsonl(tmp_path / "a.jsonl", [*records, {"case": 9, "answers": {}}])
    for data in (path, pd.read_json(path, lines=True)):
        result = ea.audit(data, records=by_person, metrics="word_count", discover="none")
        counted = result.accounting.groupby("outcome", observed=True)["rows"].sum().to_dict()
        assert counted == {"paired": 16, "filtered out": 1}
    result.save(tmp_path / "audit")
    assert ea.load(tmp_path / "audit").plan.records == "by_person"


@pytest.mark.parametrize(
    ("function", "cause"),
    [(by_person, "KeyError: 'answers'"), (lambda record: [1], "of the type int")],
)
def test_a_function_that_fails_is_told_where(function, cause, tmp_path):
    with pytest.raises(InputError, match=rf"a\.jsonl, line 1: .*{cause}"):
        read(jsonl(tmp_path / "a.jsonl", [{"case": 1}] * 2), records=function)


def test_the_flag_and_the_plan_file_name_it_alike(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    document(tmp_path / "a.json", {"old": ROWS[:2], "new": ROWS})
    (tmp_path / "plan.toml").write_text('[reading]\nrecords = "new"\n')
    for how in (["--records", "new"], ["--plan", "plan.toml"]):
        assert main(["score", "a.json", "--metrics", "word_count", "--out", "s.csv", *how]) == 0
        assert len(pd.read_csv("s.csv")) == len(ROWS)


def test_helm_states(tmp_path):
    def state(reason):
        completion = {"text": "Debt is high", "tokens": [], "finish_reason": {"reason": reason}}
        instance = {"id": reason, "input": {"text": "Should we lend?"}}
        return {"instance": instance, "result": {"success": True, "completions": [completion]}}

    states = {"adapter_spec": {"model": "m"}, "request_states": [state("length"), state("stop")]}
    path = document(tmp_path / "scenario_state.json", states)
    for options in (
        {},
        {"rationale": "result"},
        {"rationale": "completions.text"},
        {"rationale": "text", "records": "request_states.result.completions"},
    ):
        assert values(read(path, False, **options), "status") == ["truncated", "ok"]
    with pytest.raises(AmbiguousRecords, match=r"'instance\.input\.text'"):
        read(path, False, rationale="text")
