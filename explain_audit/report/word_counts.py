"""What became of the words: `Result.word_accounting` and `Result.unscored_gaps`."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from explain_audit.compare.word_accounts import WORDS_SCORED, describe
from explain_audit.core.rows import UNPARSED
from explain_audit.core.words import OTHER_PROSE, UNREAD, UNSCORED, VISIBLE_REPLY
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording import causes, tables
from explain_audit.wording.figures import clip, count, number, percent, series
from explain_audit.wording.tables import Table

#: Sentences that the person would read, and that no measure did. Refusals have their own test.
_READ_BY_A_PERSON = (OTHER_PROSE, UNREAD, VISIBLE_REPLY, UNPARSED, "not_english")
#: The gate lets the groups differ by this share of their words in what is not scored, so a smaller
#: amount could not change a verdict.
_MOST_HARMLESS = 0.05


def _by_cause(result: ResultData) -> pd.Series:
    """The scored words, then the others, most first."""
    words = result.word_accounting.groupby("cause")["words"].sum()
    return words[sorted(words.index, key=lambda cause: (cause != WORDS_SCORED, -words[cause]))]


def sentence(result: ResultData) -> str:
    """Account for every word. It is blank for a result that was saved without that account."""
    if (words := _by_cause(result)).empty:
        return ""
    total = f"The replies have {count(words.sum(), 'word')}"
    if list(words.index) == [WORDS_SCORED]:
        return f"{total}, and all were scored."
    return f"{total}: {series(f'{n:,} {causes.of_words(cause)}' for cause, n in words.items())}."


def caveat(result: ResultData) -> str:
    """Say what was not scored, but only if it could change the verdict."""
    if result.word_accounting.empty or result.plan.decisions_only:
        return ""
    amount = _much_in_all(result) or _much_for_one_group(result) or _much_in_one_place(result)
    sentences = [amount, _imbalance(result)]
    if not any(sentences):
        return ""
    return " ".join(filter(None, [*sentences, "A gap in those words would not be seen."]))


def _left_out(account: pd.DataFrame) -> str:
    """Count the words that a person would read and no measure did, if they are many."""
    words = account.groupby("cause")["words"].sum()
    left_out = words[words.index.isin(_READ_BY_A_PERSON)].sort_values(ascending=False)
    missed, readable = left_out.sum(), left_out.sum() + words.get(WORDS_SCORED, 0)
    if missed <= _MOST_HARMLESS * readable:
        return ""
    where = series(map(causes.of_words, left_out.index))
    return (
        f"{missed:,} of the {readable:,} words that a person would read "
        f"({percent(missed / readable, 0)}) were not scored: those {where}."
    )


def _much_in_all(result: ResultData) -> str:
    return _left_out(result.word_accounting)


def _much_for_one_group(result: ResultData) -> str:
    for group, account in result.word_accounting.groupby("group"):
        if group and (told := _left_out(account)):
            return f"In the replies for {Naming(result).group({'group': group})}, {told}"
    return ""


def _much_in_one_place(result: ResultData) -> str:
    """Find a model or slice with much unscored text, which the others' words would hide."""
    words, gaps = _by_cause(result), result.unscored_gaps
    prose = words[words.index.isin([OTHER_PROSE, UNREAD])].sum()
    if gaps.empty or not prose:
        return ""
    scored = result.word_accounting.query("cause == @WORDS_SCORED")[["words", "replies"]].sum()
    most = gaps[["mean_group", "mean_reference"]].max(axis=1).fillna(0)
    share_of_prose = prose / words[words.index.isin(UNSCORED)].sum()
    if most.max() * share_of_prose * scored["replies"] <= _MOST_HARMLESS * scored["words"]:
        return ""
    contrast = Naming(result).contrast(gaps.loc[most.idxmax()])
    return f"For {contrast}, up to {number(most.max(), 1)} visible words a reply were not scored."


def _imbalance(result: ResultData) -> str:
    gaps = result.unscored_gaps
    found = gaps[gaps["q_value"] < result.plan.alpha_now].sort_values("q_value", kind="stable")
    if found.empty:
        return ""
    row = found.iloc[0]
    return (
        f"The amount of visible text that was not scored differs for "
        f"{Naming(result).contrast(row)}: {describe(row)}."
    )


def tables_of(result: ResultData, by: Sequence[str]) -> list[Table]:
    """Return the tables of the Counts. Where every word was scored, one sentence says it all."""
    has_other_words = (result.word_accounting["cause"] != WORDS_SCORED).any()
    account = [_account(result)] if has_other_words else []
    return account + ([] if result.unscored_gaps.empty else [_gaps(result, by)])


def _account(result: ResultData) -> Table:
    found, naming = _by_cause(result).index, Naming(result)
    words = result.word_accounting.pivot_table("words", "group", "cause", "sum", fill_value=0)
    words = words[found].assign(words=words.sum(axis=1))

    def people(group: str) -> str:
        return naming.people.get(group) or clip(group) or "(no group)"

    columns = [
        tables.text("Group", "group", people),
        tables.figure("Words", "words"),
        *(tables.figure(causes.heading(cause), cause) for cause in found),
    ]
    table = tables.tabulate("What became of every word", "", words.reset_index(), columns)
    total = {**words.sum(), "group": "All groups"}
    return replace(
        table, total=[column.write(total) for column in columns], notes=causes.key(found)
    )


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
