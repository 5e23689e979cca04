"""lm-evaluation-harness files written with `--log_samples`."""

import re
from collections.abc import Iterator
from pathlib import Path

from explain_audit.core.errors import InputError
from explain_audit.core.rows import DUPLICATE_ID, Record
from explain_audit.read.files.json_files import parse
from explain_audit.read.formats.base import (
    Converter,
    Format,
    dig,
    has_keys,
    note_settings,
    reply,
    summary,
)
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import SET_ASIDE

_TIME = r"(?P<time>\d{4}-\d\d-\d\dT[\d.:-]+?)"
_SAMPLES = re.compile(rf"samples_(?P<task>.+)_{_TIME}\.jsonl?(\.gz)?")
#: `results_<time>.json`, or `NAME_<time>.json` after `--output_path NAME.json`.
_SUMMARY = re.compile(rf"(?!samples_)(?P<name>.+)_{_TIME}\.json")


def _of_run(pattern: re.Pattern[str], folder: Path, time: str) -> re.Match[str] | None:
    names = sorted(path.name for path in folder.glob(f"*_{time}.json*"))
    return next(filter(None, map(pattern.fullmatch, names)), None)


def _is_summary(record: Record) -> bool:
    has_totals = isinstance(record.get("results"), dict)
    return has_totals and not record.keys().isdisjoint(("configs", "versions", "lm_eval_version"))


def _run_of(path: Path) -> Record:
    """The task and the model, which only the file's name and neighbours give."""
    if not (named := _SAMPLES.fullmatch(path.name)):
        return {}
    model = path.resolve().parent.name
    if found := _of_run(_SUMMARY, path.parent, named["time"]):
        summary = parse(path.with_name(found[0]).read_text("utf-8", "replace"))
        model = dig(summary, "model_name") or {"results": model}.get(found["name"], found["name"])
    return {"task": named["task"], "model": model}


def _converter(path: str, context: ReadContext) -> Converter:
    run = _run_of(Path(path))
    seen: set[str] = set()

    def rows(record: Record) -> Iterator[Record]:
        texts = record["resps"][0]
        texts = [texts] if isinstance(texts, str) else texts
        if not all(isinstance(text, str | None) for text in texts):
            raise InputError(
                f"{path} is from a multiple-choice or log-likelihood task, which scores given "
                "answers and yields no explanation. Run a generate_until task."
            )
        request = dig(record, "arguments", "gen_args_0")
        note_settings(context, dig(request, "arg_1"))
        doc_id = str(record["doc_id"])
        about = {
            **run,
            "id": doc_id,
            "doc": record.get("doc"),
            "target": record.get("target"),
            "filtered_resps": record.get("filtered_resps"),
            "prompt": dig(request, "arg_0"),
            SET_ASIDE: DUPLICATE_ID if doc_id in seen else "",  # written once for each filter
        }
        seen.add(doc_id)
        for text in texts or [""]:
            yield about | reply(text)

    return rows


FORMATS = (
    Format("lm-eval", has_keys("doc_id", "resps"), _converter),
    summary("lm-eval-results", _is_summary),
)
