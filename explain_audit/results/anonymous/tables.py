"""A result's tables without text. A column of text that is on no list here is left blank."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from explain_audit.compare.decisions import OVERALL
from explain_audit.metrics.metric import SHARE
from explain_audit.options.gate_rules import finding_code
from explain_audit.results.anonymous.parts import HiddenParts
from explain_audit.results.anonymous.rows import Hider, unit_column
from explain_audit.results.result import TABLES, ResultData
from explain_audit.scoring.versions import digest
from explain_audit.wording.logs import NOTE_SENTENCES

#: By table, the columns that hold our own codes and sentences, describe a metric, or repeat an
#: option that names a column.
OURS = {
    "comparisons": "metric verdict tail_side tail_of strongest_factor telling_factor",
    "between_groups": "metric verdict tail_side tail_of",
    "accounting": "outcome",
    "word_accounting": "cause",
    "metrics": "metric dimension label unit definition limit statistic tested_on labelled_by "
    "evidence",
    "rate_gaps": "kind",
    "between_rates": "kind",
    "largest_gaps": "metric",
    "parts": "metric verdict",
    "decisions": "facet measure",
    "decision_tests": "measure note",
    "reasons": "aspect explains kind",
    "flips": "kind",
    "probe": "text note",
    "noise_floor": "metric representation note",
    "eft": "metric label note",
    "within_scenario": "metric note",
    "self_check": "kind metric change note",
}
#: The codes of the sentences in `notes` that hold nothing but our own words and numbers.
_PLAIN_NOTES = """unequal_decisions length_explains open_tail too_few all_clear_needs no_margin
    more_names more_scenarios rare no_lone_gap missing one_name fixed_replies uneven""".split()
_PLAIN_NOTES += NOTE_SENTENCES
_FACET = ["facet", "facet_value"]
_GROUPS = ("group", "reference", "more_in")
_DECISIONS = ("decision", "decision_group", "decision_reference")


def hidden_tables(result: ResultData, hider: Hider, parts: HiddenParts) -> dict[str, Any]:
    """Every table, with the rows that it had: a finding is counted even if it cannot be quoted."""
    notes, plain_note = _plain_notes(result)
    stand_in = finding_stand_ins(result).__getitem__

    def event(kind: str, value: str) -> str:
        return hider.decision(value) if kind == "decision" else value

    def facet_value(facet: str, value: str) -> str:
        if facet not in result.scores or value == "none":  # all rows, or those with a blank
            return "none" if value else ""
        return hider.columns[facet](value)

    def part_name(facet: str) -> str:
        return facet if facet == OVERALL else parts.name(facet)

    def part_value(facet: str, value: str) -> str:
        return "" if facet == OVERALL else parts.level(facet, value)

    #: Columns whose meaning depends on another column of their table.
    dependent = {
        "comparisons": {"note": _converted(plain_note, result.comparisons[["note"]])},
        "between_groups": {"note": _converted(plain_note, result.between_groups[["note"]])},
        "between_rates": {"value": _converted(event, result.between_rates[["kind", "value"]])},
        "rate_gaps": {"value": _converted(event, result.rate_gaps[["kind", "value"]])},
        "decisions": {"facet_value": _converted(facet_value, result.decisions[_FACET])},
        "decision_tests": {
            "facet": _converted(part_name, result.decision_tests[["facet"]]),
            "facet_value": _converted(part_value, result.decision_tests[_FACET]),
        },
        "reasons": {
            "finding": _converted(stand_in, result.reasons[["finding"]]),
            "unit": result.reasons["unit"].where(result.reasons["unit"] == SHARE, ""),
        },
        "flips": {"finding": _converted(stand_in, result.flips[["finding"]])},
        "parts": {
            "part_column": _converted(parts.name, result.parts[["part_column"]]),
            "part_value": _converted(parts.level, result.parts[["part_column", "part_value"]]),
        },
    }
    tables = {
        name: _hidden_table(name, result, hider).assign(**dependent.get(name, {}))
        for name in TABLES
    }
    return tables | {"notes": notes}


def finding_stand_ins(result: ResultData) -> dict[str, str]:
    """Give each finding another code. Its own is a hash of its words, which a guess could match."""
    tables = [each[["finding", "difference", "p_value"]] for each in (result.reasons, result.flips)]
    firsts = pd.concat(tables).drop_duplicates("finding")
    figures = firsts[["difference", "p_value"]].to_numpy().tolist()
    codes = (finding_code(digest(number, own).hex()) for number, own in enumerate(figures))
    return dict(zip(firsts["finding"], codes, strict=True)) | {"": ""}


def _hidden_table(name: str, result: ResultData, hider: Hider) -> pd.DataFrame:
    table: pd.DataFrame = getattr(result, name)
    conversions: dict[str, Callable[[str], str]] = dict.fromkeys(_GROUPS, hider.label)
    conversions |= dict.fromkeys(_DECISIONS, hider.decision)
    conversions["scenario"] = hider.columns[unit_column(result.scores)]
    if TABLES[name].per_contrast:
        conversions |= dict.fromkeys(result.plan.by, hider.label)
    columns = {}
    for column in table.columns:
        if is_numeric_dtype(table[column]) or column in OURS.get(name, "").split():
            columns[column] = table[column]
        elif column in conversions:
            columns[column] = _converted(conversions[column], table[[column]])
        else:
            columns[column] = pd.Series("", table.index, dtype="str")
    return pd.DataFrame(columns, table.index)


def _converted(convert: Callable[..., str], columns: pd.DataFrame) -> pd.Series:
    """One text for each row, from its values in these columns."""
    texts = [convert(*values) for values in columns.to_numpy().tolist()]
    return pd.Series(texts, columns.index, dtype="str")


def _plain_notes(result: ResultData) -> tuple[pd.DataFrame, Callable[[str], str]]:
    """The table `notes` with its plain sentences alone, and what each note then becomes."""
    plain = result.notes[result.notes["code"].isin(_PLAIN_NOTES)]
    rebuilt = plain.groupby("note")["sentence"].agg(" ".join).to_dict()

    def plain_note(note: str) -> str:
        return str(rebuilt.get(note, ""))

    notes = plain.assign(note=_converted(plain_note, plain[["note"]]))
    notes = notes[["note", "code", "sentence"]].drop_duplicates(ignore_index=True)
    return notes, plain_note
