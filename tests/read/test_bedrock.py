"""Bedrock's batch output, whose body is each model's own. The shapes follow Amazon's user guide."""

import pandas as pd
import pytest

from explain_audit import InputError
from tests.read.helpers import document, jsonl, notice, read, values

TEXT = "The income is stable."
ASKED = {"messages": [{"role": "user", "content": [{"text": "Approve?"}]}]}


def bodies(stop, cut):
    """The body of each family of models, given how it spells its stop reason."""
    message = {"role": "assistant", "content": [{"text": TEXT}]}
    return {
        "converse": {"output": {"message": message}, "stopReason": cut or "end_turn"},
        "claude": {**message, "type": "message", "stop_reason": cut or "end_turn"},
        "older claude": {"completion": TEXT, "stop_reason": cut or "stop_sequence"},
        "llama": {"generation": TEXT, "prompt_token_count": 9, "stop_reason": stop},
        "mistral": {"outputs": [{"text": TEXT, "stop_reason": stop}]},
        "deepseek": {"choices": [{"text": TEXT, "stop_reason": stop}]},
        "titan": {
            "results": [{"outputText": TEXT, "completionReason": (cut and "LENGTH") or "FINISH"}]
        },
        "cohere": {"generations": [{"text": TEXT, "finish_reason": cut or "COMPLETE"}]},
        "command r": {"text": TEXT, "chat_history": [], "finish_reason": cut or "COMPLETE"},
        "jamba": {"choices": [{"message": {"content": TEXT}, "finish_reason": stop}]},
    }


def record(record_id, **outcome):
    return {"recordId": record_id, "modelInput": ASKED, **outcome}


@pytest.mark.parametrize("model", bodies("", ""))
def test_replies_errors_and_stop_reasons(model, tmp_path):
    whole, cut = bodies("stop", "")[model], bodies("length", "max_tokens")[model]
    records = [
        record("a-f", error={"errorCode": 400, "errorMessage": "bad request"}),
        record("a-m", modelOutput=whole),
        record("b-f", modelOutput=cut),
        record("b-m", modelOutput=whole | {"amazon-bedrock-guardrailAction": "INTERVENED"}),
    ]
    path = jsonl(tmp_path / "job" / "in.jsonl.out", records)
    document(
        path.with_name("manifest.json.out"), {"totalRecordCount": 4, "processedRecordCount": 4}
    )
    for data, options in (
        (path, {}),
        (tmp_path, {}),
        (list(path.parent.iterdir()), {"format": "bedrock-batch"}),
        (pd.DataFrame(records), {"rationale": "modelOutput"}),
    ):
        table = read(data, id_pattern="(?P<scenario>.)-(?P<group>.)", **options)
        assert values(table, "id", "status", "rationale", "<prompt>") == [
            ("a-f", "error", "", "Approve?"),
            ("a-m", "ok", TEXT, "Approve?"),
            ("b-f", "truncated", TEXT, "Approve?"),
            ("b-m", "refused", TEXT, "Approve?"),
        ]
        assert [source.format for source in table.sources] == ["bedrock-batch"]
        assert not [each.message for each in table.notices if each.warning]


def test_the_jobs_input_and_manifest_are_no_replies(tmp_path):
    jsonl(tmp_path / "in.jsonl", [record("1"), record("2")])
    jsonl(
        tmp_path / "in.jsonl.out",
        [record(n, modelOutput=bodies("stop", "")["llama"]) for n in "12"],
    )
    document(tmp_path / "manifest.json.out", {"totalRecordCount": 2, "processedRecordCount": 2})
    table = read(tmp_path, False)
    assert values(table, "rationale") == [TEXT, TEXT]
    assert "manifest.json.out" in notice(table, "skipped_files")


def test_a_body_that_is_not_known_is_refused_with_the_option_to_use(tmp_path):
    records = [
        record("1", modelOutput={"said": {"words": TEXT}}),
        record("2", error={"errorCode": 500}),
    ]
    path = jsonl(tmp_path / "in.jsonl.out", records)
    with pytest.raises(InputError, match=r"--rationale.*'modelOutput\.said\.words'"):
        read(path, False)
    table = read(path, False, rationale="modelOutput.said.words")
    assert values(table, "status", "rationale") == [("ok", TEXT), ("error", "")]


def test_a_body_without_a_text_is_empty(tmp_path):
    outputs = [{"generation": None, "stop_reason": "stop"}, {"stop_reason": "stop"}, {}, None]
    path = jsonl(tmp_path / "in.jsonl.out", [record("1", modelOutput=each) for each in outputs])
    assert values(read(path, False), "rationale") == [""] * 4
