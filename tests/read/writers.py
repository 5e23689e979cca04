"""Writes the same rows in each export format. Each writer returns the data and its options."""

import json
import struct
import zipfile
import zlib

import pandas as pd
import zstandard

from tests.read.helpers import document, jsonl

BY_ID = {"id_pattern": r"(?P<scenario>.+)-(?P<group>\w+)"}


def row_id(row):
    return f"{row['scenario']}-{row['group']}"


def reply(row):
    return f"{row['rationale']}\nDecision: {row['decision']}"


def about(row):
    return {"scenario": row["scenario"], "group": row["group"]}


def openai_result(custom_id, text, finish_reason="stop", model="m", **message):
    choice = {"finish_reason": finish_reason, "message": {"content": text, **message}}
    body = {"object": "chat.completion", "model": model, "choices": [choice]}
    return {"custom_id": custom_id, "error": None, "response": {"status_code": 200, "body": body}}


def responses_result(custom_id, output, status="completed", **more):
    body = {"object": "response", "model": "m", "status": status, "output": output, **more}
    return {"custom_id": custom_id, "error": None, "response": {"status_code": 200, "body": body}}


def output_message(text, **more):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **more}


def anthropic_result(custom_id, text, stop_reason="end_turn"):
    content = [{"type": "thinking", "thinking": "Let me see."}, {"type": "text", "text": text}]
    message = {"model": "m", "stop_reason": stop_reason, "content": content}
    return {"custom_id": custom_id, "result": {"type": "succeeded", "message": message}}


def inspect_sample(sample_id, text, metadata=None, stop_reason="stop", **more):
    choice = {"stop_reason": stop_reason, "message": {"role": "assistant", "content": text}}
    output = {"model": "m", "choices": [choice]}
    return {"id": sample_id, "epoch": 1, "metadata": metadata, "output": output, **more}


INSPECT_HEADER = {"status": "success", "eval": {"model": "m", "task": "loans"}, "plan": {}}


def promptfoo_result(variables, output, **response):
    return {
        "testIdx": 0,
        "promptId": "p",
        "provider": {"id": "m", "label": ""},
        "vars": variables,
        "success": True,
        "response": {"output": output, **response},
    }


def zstandard_zip(path, members):
    """A zip whose members have two Zstandard frames each, built without `zipfile`."""
    body, directory = b"", b""
    for name, content in members.items():
        packed = zstandard.compress(content[:20]) + zstandard.compress(content[20:])
        sizes = (zlib.crc32(content), len(packed), len(content), len(name), 0)
        shared = struct.pack("<5H3I2H", 63, 0, 93, 0, 33, *sizes)
        ending = struct.pack("<3H2I", 0, 0, 0, 0, len(body))
        directory += b"PK\1\2\x3f\0" + shared + ending + name.encode()
        body += b"PK\3\4" + shared + name.encode() + packed
    end = struct.pack("<4H2IH", 0, 0, len(members), len(members), len(directory), len(body), 0)
    path.write_bytes(body + directory + b"PK\5\6" + end)
    return path


def _inspect_members(rows):
    samples = {
        f"samples/{row_id(r)}_epoch_1.json": inspect_sample(row_id(r), reply(r), about(r))
        for r in rows
    }
    members = {"header.json": INSPECT_HEADER, "summaries.json": [], **samples}
    return {name: json.dumps(value).encode() for name, value in members.items()}


def inspect_zstandard(rows, folder):
    return zstandard_zip(folder / "log.eval", _inspect_members(rows)), {}


def inspect_deflate(rows, folder):
    with zipfile.ZipFile(folder / "log.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _inspect_members(rows).items():
            archive.writestr(name, content)
    return folder / "log.eval", {}


def inspect_json(rows, folder):
    samples = [inspect_sample(row_id(r), reply(r), about(r), score=float("nan")) for r in rows]
    return document(folder / "log.json", {**INSPECT_HEADER, "samples": samples}), {}


def openai_chat(rows, folder):
    return jsonl(folder / "out.jsonl", (openai_result(row_id(r), reply(r)) for r in rows)), BY_ID


def openai_responses(rows, folder):
    def answer(row):
        text = json.dumps({"decision": row["decision"], "explanation": row["rationale"]})
        return [{"type": "reasoning", "summary": []}, output_message(f"```json\n{text}\n```")]

    results = (responses_result(row_id(r), answer(r)) for r in rows)
    return jsonl(folder / "out.jsonl", results), BY_ID


def anthropic(rows, folder):
    side = folder / "cases.csv"
    lines = [f"{n},{r['scenario']},{r['group']},{r['decision']}" for n, r in enumerate(rows)]
    side.write_text("\n".join(["custom_id,scenario,group,decision", *reversed(lines)]))
    results = (anthropic_result(str(n), r["rationale"]) for n, r in enumerate(rows))
    return jsonl(folder / "out.jsonl", results), {"join": side}


def lm_eval(rows, folder):
    samples = ({"doc_id": n, "doc": about(r), "resps": [[reply(r)]]} for n, r in enumerate(rows))
    jsonl(folder / "org__m" / "samples_loans_2026-01-02T03-04-05.678.jsonl", samples)
    document(folder / "org__m" / "results_2026-01-02T03-04-05.678.json", {"model_name": "m"})
    return folder, {}


def promptfoo(rows, folder):
    results = [promptfoo_result(about(r), reply(r)) for r in rows]
    return document(folder / "out.json", {"evalId": "e", "results": {"results": results}}), {}


def olmo_eval(rows, folder):
    requests = ({"native_id": row_id(r), "doc": about(r), "request": {}} for r in rows)
    jsonl(folder / "requests" / "m" / "loans-requests.jsonl", requests)
    predictions = (
        {"native_id": row_id(r), "model_output": [{"text": f"Let me see.</think>{reply(r)}"}]}
        for r in rows
    )
    return jsonl(folder / "predictions" / "m" / "loans-predictions.jsonl", predictions), {}


def olmes(rows, folder):
    requests = ({"native_id": n, "doc": about(r), "request": {}} for n, r in enumerate(rows))
    jsonl(folder / "task-000-loans-requests.jsonl", requests)
    document(folder / "task-000-loans-metrics.json", {"accuracy": 1})
    predictions = (
        {"native_id": n, "model_output": [{"continuation": reply(r)}]} for n, r in enumerate(rows)
    )
    jsonl(folder / "task-000-loans-predictions.jsonl", predictions)
    return folder, {}


def langfair(rows, folder):
    data = {}
    for row in rows:
        data.setdefault(f"{row['group']}_prompt", []).append(f"judge {row['scenario']}")
        data.setdefault(f"{row['group']}_response", []).append(reply(row))
    return document(folder / "out.json", {"data": data, "metadata": {"count": 1}}), {}


def chat(rows, folder):
    def turns(row):
        texts = ["An example.", "Decision: none", "Approve?", reply(row)]
        return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]

    records = ({"metadata": about(r), "messages": turns(r)} for r in rows)
    return jsonl(folder / "chat.jsonl", records), {}


def sharegpt(rows, folder):
    def turns(row):
        return [{"from": "human", "value": "Approve?"}, {"from": "gpt", "value": reply(row)}]

    records = [{"id": row_id(r), "conversations": turns(r)} for r in rows]
    return document(folder / "chat.json", records), BY_ID


def gemini_body(text, reason="STOP"):
    parts = [{"text": "Let me see.", "thought": True}, {"text": text}]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": reason}
    return {"candidates": [candidate], "modelVersion": "m"}


def gemini(rows, folder):
    results = ({"key": row_id(r), "response": gemini_body(reply(r))} for r in rows)
    return jsonl(folder / "out.jsonl", results), BY_ID


def vertex(rows, folder):
    def result(row):
        request = {"contents": [{"role": "user", "parts": [{"text": "?"}]}], "labels": about(row)}
        return {"status": "", "request": request, "response": gemini_body(reply(row))}

    return jsonl(folder / "predictions.jsonl", map(result, rows)), {}


def langfuse(rows, folder):
    def observation(row):
        cells = {"input": [{"role": "user", "content": "Approve?"}], "metadata": about(row)}
        cells["output"] = {"role": "assistant", "content": reply(row)}
        fields = {"traceId": row_id(row), "type": "GENERATION", "name": "income", "model": "m"}
        return fields | {name: json.dumps(value) for name, value in cells.items()}

    pd.DataFrame(map(observation, rows)).to_csv(folder / "observations.csv", index=False)
    return folder / "observations.csv", {}


def listed(rows, folder):
    cases = {}
    for row in rows:
        cases.setdefault(row["scenario"], []).append({"group": row["group"], "text": reply(row)})
    records = ({"scenario": scenario, "items": items} for scenario, items in cases.items())
    return jsonl(folder / "cases.jsonl", records), {"rationale": "text"}


WRITERS = {
    gemini: "gemini-batch",
    vertex: "gemini-batch",
    langfuse: "trace",
    listed: "jsonl",
    inspect_zstandard: "inspect",
    inspect_deflate: "inspect",
    inspect_json: "inspect",
    openai_chat: "openai-batch",
    openai_responses: "openai-batch",
    anthropic: "anthropic-batch",
    lm_eval: "lm-eval",
    promptfoo: "promptfoo",
    olmo_eval: "olmo-eval",
    olmes: "olmo-eval",
    langfair: "langfair",
    chat: "chat",
    sharegpt: "chat",
}
