"""What became of the words: `Result.word_accounting` and `Result.unscored_gaps`."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from explain_audit.compare.word_accounts import WORDS_SCORED
from explain_audit.core.rows import COPY, DUPLICATE_ID, FILTERED_OUT, UNPARSED
from explain_audit.results.result import ResultData
from explain_audit.wording import tables
from explain_audit.wording.figures import clip, count, number
from explain_audit.wording.tables import Table


def _by_cause(result: ResultData) -> pd.Series:
    """The scored words, then the others, most first."""
    words = result.word_accounting.groupby("cause")["words"].sum()
    return words[sorted(words.index, key=lambda cause: (cause != WORDS_SCORED, -words[cause]))]


def sentence(result: ResultData) -> str:
    """Nothing for a result that was saved without an account of words."""
    if (words := _by_cause(result)).empty:
        return ""
    causes = ", ".join(f"{n:,} {cause}" for cause, n in words.items())
    return f"{count(words.sum(), 'word')}: {causes if len(words) > 1 else 'all scored'}."


def share_unscored(result: ResultData) -> float:
    """Of the words of the rows that take part."""
    words = _by_cause(result).drop([FILTERED_OUT, DUPLICATE_ID, COPY], errors="ignore")
    return 1 - words.get(WORDS_SCORED, 0) / words.sum() if words.sum() else 0


def tables_of(result: ResultData, by: Sequence[str]) -> list[Table]:
    account = [] if result.word_accounting.empty else [_account(result)]
    return account + ([] if result.unscored_gaps.empty else [_gaps(result, by)])


def _account(result: ResultData) -> Table:
    causes, rows = _by_cause(result).index, result.accounting
    words = result.word_accounting.pivot_table("words", "group", "cause", "sum", fill_value=0)
    unparsed = rows[rows["outcome"] == UNPARSED].set_index("group")["rows"]
    words = words[causes].assign(
        words=words.sum(axis=1), replies=unparsed.reindex(words.index, fill_value=0)
    )
    columns = [
        tables.text("Group", "group", lambda group: clip(group) or "(no group)"),
        tables.figure("Words", "words"),
        *(tables.figure(cause.capitalize(), cause) for cause in causes),
        tables.figure("Replies not taken apart", "replies"),
    ]
    table = tables.tabulate("What became of every word", "", words.reset_index(), columns)
    total = {**words.sum(), "group": "All groups"}
    return replace(table, total=[column.write(total) for column in columns])


def _gaps(result: ResultData, by: Sequence[str]) -> Table:
    """Significant gaps first."""
    rows, alpha = result.unscored_gaps, result.plan.alpha_now
    rows = rows.loc[(~(rows["q_value"] < alpha)).sort_values(kind="stable").index]
    columns = [
        *tables.identifying(by),
        tables.outcome(alpha),
        tables.figure("Words for {group}", "mean_group", lambda value: number(value, 2)),
        tables.figure("Words for {reference}", "mean_reference", lambda value: number(value, 2)),
        tables.figure("Gap", "difference", lambda value: number(value, 2, signed=True)),
        tables.interval(lambda row, value: number(value, 2, signed=True)),
        *(tables.SCENARIOS, *tables.P_AND_Q),
    ]
    caption = "Tests of the visible words in a reply that were not scored"
    return tables.tabulate(caption, "unscored_gaps", rows, columns)
