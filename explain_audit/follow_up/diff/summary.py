"""A diff for the terminal."""

from collections.abc import Sequence

import pandas as pd

from explain_audit.core.rows import POOLED
from explain_audit.follow_up.diff.alignment import REASON
from explain_audit.follow_up.diff.flags import BOTH_WORSE, CHANGED, ONE_WORSE, VERDICTS
from explain_audit.follow_up.diff.outcomes import OF_ROWS
from explain_audit.metrics.metric import SHARE
from explain_audit.wording.figures import Row, clip, count, places, quoted
from explain_audit.wording.gaps import Figures
from explain_audit.wording.terminal import grid, paragraph, section

#: With more contrasts than this, only changed gaps and accuracy are tabled.
_FEW = 3
_MOST_TABLES, _MOST_REASONS = 10, 20


def plain_text(table: pd.DataFrame, by: Sequence[str], warnings: Sequence[str]) -> str:
    tally = table["verdict"].value_counts()
    counts = ", ".join(f"{tally[name]:,} {name}" for name in VERDICTS if name in tally)
    blocks = [
        paragraph(f"{_headline(table)} {count(len(table), 'comparison')}: {counts}."),
        section("Closed because both sides got worse", _flagged(table, by, BOTH_WORSE)),
        section("Closed by levelling down", _flagged(table, by, ONE_WORSE)),
        section("What is said", _of_reasons(table, by)),
        *_tables(table, by),
        section("Warnings", warnings),
    ]
    return "\n\n".join(filter(None, blocks))


def _flagged(table: pd.DataFrame, by: Sequence[str], flag: str) -> list[str]:
    rows = table[table["flag"] == flag].to_dict("records")
    return [f"{_name(row, by)}; {_measure(row)}: {row['note']}" for row in rows]


def _of_reasons(table: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """Tell the findings among the reasons, whose names are too long for a table."""
    sentences = []
    for row in table[table["kind"] == REASON].head(_MOST_REASONS).to_dict("records"):
        _, group, reference, *_ = _cells(row)
        sentences.append(
            f'{_name(row, by)}; "{clip(row["metric"], 200)}": the group {group}, the reference '
            f"{reference}; {row['verdict']}. {row['note']}".strip()
        )
    return sentences


def _headline(table: pd.DataFrame) -> str:
    if changed := table["verdict"].isin(CHANGED).sum():
        worse = (table["flag"] == BOTH_WORSE).sum()
        why = f"; {worse:,} closed as both sides got worse" if worse else ""
        return f"{count(changed, 'gap')} changed{why}."
    if (table["verdict"] == "unchanged").all():
        return "Every change in a gap was shown to be inside its margin."
    return "No gap was shown to change, which does not mean that none did."


def _tables(table: pd.DataFrame, by: Sequence[str]) -> list[str]:
    keys = [*by, *(f"old_{column}" for column in by), "group"]
    changed = table["verdict"].isin(CHANGED)
    few = table.groupby(keys).ngroups <= _FEW
    always = table["decision"] == POOLED if few else table["metric"] == "accuracy"
    always |= table["kind"] == REASON
    parts = [rows for _, rows in table[changed | always].groupby(keys, sort=False)]
    parts.sort(key=lambda rows: -changed[rows.index].sum())
    blocks = [_table(rows.to_dict("records"), by) for rows in parts[:_MOST_TABLES]]
    if not few:
        left = len(parts) - _MOST_TABLES
        more = f" {left:,} more contrasts and" if left > 0 else ""
        blocks.append(paragraph(f"--out saves{more} the levels of every comparison."))
    return blocks


def _table(rows: list[Row], by: Sequence[str]) -> str:
    headings = ["", "group", "reference", "gap", "change (95% interval)", ""]
    return "\n".join(
        [paragraph(f"{_name(rows[0], by)} (old -> new)"), grid(headings, map(_cells, rows))]
    )


def figures_of(row: Row) -> Figures:
    """The format for one change, as precise as its gaps and its interval call for."""
    if row["unit"] in (SHARE, OF_ROWS):
        return Figures(1, is_share=True)
    gaps = [row[name] for name in ("old_difference", "new_difference", "ci_low", "ci_high")]
    return Figures(places(*gaps) if any(gaps) else places(row["old_mean_group"]), is_share=False)


def _cells(row: Row) -> list[str]:
    write = figures_of(row)

    def level(name: str) -> str:
        return write.level(round(row[name], 9))

    def gap(name: str) -> str:
        return write.gap(row[name])

    interval = "" if pd.isna(row["ci_low"]) else f" ({gap('ci_low')} to {gap('ci_high')})"
    return [
        _measure(row),
        f"{level('old_mean_group')} -> {level('new_mean_group')}",
        f"{level('old_mean_reference')} -> {level('new_mean_reference')}",
        f"{gap('old_difference')} -> {gap('new_difference')}",
        gap("change") + interval,
        ", ".join(filter(None, [row["verdict"], row["flag"]])),
    ]


def _measure(row: Row) -> str:
    decision = "" if row["decision"] == POOLED else f", {clip(row['decision'], 16)}"
    return clip(row["metric"], 30) + decision


def _name(row: Row, by: Sequence[str]) -> str:
    parts = [f"{quoted(row['group'])} against {quoted(row['reference'])}"]
    for column in by:
        values = dict.fromkeys(clip(row[key]) or "(none)" for key in (f"old_{column}", column))
        parts.append(f"{clip(column)} {' -> '.join(values)}")
    return ", ".join(parts)
