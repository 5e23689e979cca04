"""promptfoo results, written with `-o results.json` or `-o results.jsonl`."""

import re
from collections.abc import Iterator
from typing import Any

from explain_audit.core.rows import Record
from explain_audit.options.plan import Plan
from explain_audit.providers.blocks import error_status
from explain_audit.providers.fields import json_text
from explain_audit.providers.replies import Reply, parse_openai
from explain_audit.providers.stop_reasons import stop_status
from explain_audit.read.formats.base import Converter, Format, dig, reply, reply_columns
from explain_audit.read.raw.column_names import is_placed
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.shapes.bodies import replies_in

_PROVIDER_FAILED = 2  # `failureReason`; 1 is a failed assertion, whose output is sound
_SIGNED = re.compile(r"(?:Thinking: (.*?)\n+Signature: \S*|Redacted Thinking: \S*)\s*", re.DOTALL)
#: A summary from the Responses API is one line, or paragraphs under titles in bold. One line break
#: parts it from the next summary and from the answer.
_TITLED = r"\*\*[^\n:]+\*\*\n\n(?:[^\n]+\n\n)*[^\n]+\n(?=[^\n])"
_SUMMARY = re.compile(rf"Reasoning: ((?:{_TITLED})+|[^\n]*\n*)")
_THINKING = re.compile(r"Thinking: (.*?)(?:\n\n|\Z)", re.DOTALL)
_GEMINI = re.compile("google|vertex|gemini")


def _in_document(document: Record, path: str, context: ReadContext) -> list[Any] | None:
    rows = dig(document, "results", "results")
    return rows if isinstance(rows, list) else None


def _is_result(record: Record) -> bool:
    return {"provider", "vars", "success"} <= set(record) or {"testIdx", "vars"} <= set(record)


def _is_blocked(response: Record, provider: str) -> bool:
    """Gemini's replies are flagged for any safety rating above negligible, even if they finish."""
    stated = dig(response, "guardrails", "reason")
    wrote = _GEMINI.search(provider) or dig(response, "tokenUsage", "completion")
    finished = stop_status(stated) == "ok" if response.get("finishReason") else wrote and not stated
    flagged = dig(response, "guardrails", "flagged")
    return bool(response.get("isRefusal") or (flagged and not finished))


def _sent(response: Record) -> Reply:
    """Return the reply. The output is a text, or a message or its tool calls as an object."""
    output = response.get("output") or ""
    if found := replies_in(output):
        return found[0]
    text = output if isinstance(output, str) else json_text(output)
    if dig(response, "raw", "object") != "response":
        return Reply(text=text)
    [raw] = parse_openai(response["raw"])
    is_summarised = raw.reasoning and text.startswith("Reasoning: ")
    return raw if is_summarised else Reply(text=text, stop_reason=raw.stop_reason)


def _templates(plan: Plan) -> tuple[str, ...]:
    return () if is_placed("template", plan) else ("promptId",)


def _converter(path: str, context: ReadContext) -> Converter:
    def without_thinking(output: str, provider: str) -> tuple[str, str]:
        """promptfoo pastes the reasoning in front of the answer unless it is told not to."""
        thoughts = []
        while signed := _SIGNED.match(output):
            thoughts.append(signed[1] or "")
            output = output[signed.end() :]
        patterns = (_THINKING, _SUMMARY) if "responses" in provider else (_THINKING,)
        while pasted := next(filter(None, (each.match(output) for each in patterns)), None):
            thoughts.append(pasted[1].strip())
            output = output[pasted.end() :]
            context.warn(
                "pasted_thinking",
                f"{path} has the model's reasoning pasted before its answers. Its end was told "
                "from the line breaks, and may be too early. Run promptfoo again with "
                "showThinking: false, or with no reasoning summary.",
            )
        return output, "\n".join(thoughts)

    def rows(record: Record) -> Iterator[Record]:
        response = record.get("response") or {}
        output = response.get("output")
        provider = record["provider"]
        name = provider if isinstance(provider, str) else provider["id"]
        label = dig(provider, "label")
        template = dig(record, "prompt", "label")
        about = {
            "id": record.get("testIdx"),
            "model": f"{label} ({name})" if label and label != name else name,
            "promptId": record.get("promptId") or template,
            "template": template,
            # With this provider, logged replies are passed through in place of prompts.
            "prompt": None if name == "echo" else dig(record, "prompt", "raw"),
            "repeat": record.get("repeatIndex"),
            "vars": record.get("vars") or dig(record, "testCase", "vars"),
            "testCase": {key: dig(record, "testCase", key) for key in ("metadata", "description")},
        }
        sent = _sent(response)
        reason = response.get("finishReason") or sent.stop_reason
        text, pasted = without_thinking(sent.text, name) if not sent.reasoning else (sent.text, "")
        status = "refused" if _is_blocked(response, name) else stop_status(reason)
        failed = record.get("failureReason") == _PROVIDER_FAILED or response.get("error")
        if failed or (output is None and status == "ok"):
            status = error_status(response.get("error") or record.get("error"))
        yield about | reply_columns(sent) | reply(text, sent.reasoning or pasted, status, reason)

    return rows


FORMATS = (Format("promptfoo", _is_result, _converter, in_document=_in_document, match=_templates),)
