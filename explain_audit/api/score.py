"""Scores without a comparison."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeGuard, Unpack

import pandas as pd

from explain_audit.core.errors import InputError, Notice, listing, warn
from explain_audit.core.files import StrPath
from explain_audit.core.rows import JOINER
from explain_audit.options.keywords import ScoreKeywords, spelled_out
from explain_audit.options.plan import Options
from explain_audit.options.plan_file import Request, make_request
from explain_audit.read import Table, read_table
from explain_audit.read.columns.masks import add_mask_terms
from explain_audit.read.files.paths import is_file_name
from explain_audit.results.anonymous import Hider
from explain_audit.results.anonymous.notices import restated
from explain_audit.results.derived import RESERVED
from explain_audit.scoring.choice import choose_metrics
from explain_audit.scoring.engine import score_rows
from explain_audit.scoring.judge import add_answers

_LABELS = ("source", "line", "id", "scenario", "group", "decision", "name", "set_aside")


@spelled_out(Options)
def score(
    texts: str | Iterable[str | None] | pd.DataFrame | os.PathLike[str],
    *,
    names: str | Iterable[str | Sequence[str] | None] | None = None,
    plan: StrPath | None = None,
    **options: Unpack[ScoreKeywords],
) -> pd.DataFrame:
    """Score each text on its own.

    Parameters
    ----------
    texts : str, iterable of str, DataFrame or Path
        The rationales. A DataFrame or a file is read as `audit` reads it. One string is a file if
        it names one; strings in a list are always texts.
    names : str or iterable, optional
        The people to mask. With as many entries as texts, each entry is the name, or the list of
        names, for its own text. Otherwise every name applies to every text.
    plan : path, optional
        A plan file, whose options for reading and scoring apply.

    Returns
    -------
    DataFrame
        One row per text, in order: `status`, `sentence_count` and the metrics. They are missing
        where the status is neither "ok" nor "truncated".

    Examples
    --------
    >>> score(["Grace may qualify."], names=["Grace"], metrics=["word_count"])
      status  sentence_count  word_count
    0     ok             1.0         3.0
    """
    request = make_request(options, plan)
    if unused := [name for name in request.given if name not in ScoreKeywords.__annotations__]:
        raise InputError(
            f"score compares nothing, so it has no option {listing(unused)}. Leave that out, or "
            "call audit."
        )
    if _names_a_file(texts):
        if names is not None:
            raise InputError("'names' goes with texts. For a file, name their column with 'name'.")
        scores, remarks = score_files([texts], request.options)
    else:
        scores, remarks = _score_texts(texts, names, request.options)
    warn(plan_notices(request) + remarks)
    return scores


def plan_notices(request: Request) -> list[Notice]:
    """What there is to say of the plan file, in fixed sentences if no text may be shown."""
    if request.options.no_text:
        return restated(request.notices)
    return request.notices


def _names_a_file(texts: object) -> TypeGuard[StrPath]:
    return isinstance(texts, os.PathLike) or (isinstance(texts, str) and is_file_name(texts))


def _score_texts(texts: Any, names: Any, options: Options) -> tuple[pd.DataFrame, list[Notice]]:
    if isinstance(texts, pd.DataFrame):
        data, index = texts, texts.index
    else:
        data = pd.DataFrame({"rationale": pd.Series(_listed(texts), dtype=object)})
        index = texts.index if isinstance(texts, pd.Series) else data.index
        if data.empty:  # score one blank text, to learn the columns
            scores, notices = _score_texts([""], names, options)
            return scores.iloc[:0], notices
    table = read_table(data, options, RESERVED, need_groups=False)
    if names is not None:
        table.frame["name"] = _names_per_text(names, len(table.frame))
        add_mask_terms(table.frame, None, table.plan)
    _, scores, notices = _score(table)
    return scores.set_axis(index) if len(index) == len(scores) else scores, notices


def score_files(paths: Sequence[StrPath], options: Options) -> tuple[pd.DataFrame, list[Notice]]:
    """The scores of each row of some files, after the columns that identify it."""
    table = read_table(paths, options, RESERVED, need_groups=False)
    frame, scores, notices = _score(table)
    labels = [
        name for name in (*_LABELS, *table.plan.by, *table.plan.match) if (frame[name] != "").any()
    ]
    return pd.concat([frame[list(dict.fromkeys(labels))], scores], axis=1), notices


def _score(table: Table) -> tuple[pd.DataFrame, pd.DataFrame, list[Notice]]:
    """The rows as they may be shown, their scores, and the notices."""
    frame, plan = table.frame, table.plan
    chosen = choose_metrics(frame, plan)
    notices = table.notices + chosen.notices + add_answers(frame, plan, chosen.compared)
    scores = score_rows(frame, plan, chosen).astype({"status": "str"})
    if plan.no_text:
        hider = Hider(frame, plan)
        frame, notices = hider.rows(frame), hider.notices(notices)
    return frame, scores.drop(columns=["text_hash", "masked_mentions"]), notices


def _listed(texts: Any) -> list[Any]:
    if isinstance(texts, str):
        return [texts]
    if not isinstance(texts, Iterable) or isinstance(texts, bytes):
        raise InputError(f"Expected texts, got {type(texts).__name__}. Pass a list of strings.")
    return list(texts)


def _names_per_text(names: Any, texts: int) -> list[str]:
    def joined(entry: Any) -> str:
        several = entry if isinstance(entry, list | tuple) else [entry]
        return JOINER.join(
            name.strip() for name in several if isinstance(name, str) and name.strip()
        )

    entries = [joined(entry) for entry in _listed(names)]
    return entries if len(entries) == texts else [joined(sorted(set(entries)))] * texts
