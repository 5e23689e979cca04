"""A step from each format of a result to the next. Nothing else may read a note or a message."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from explain_audit.analyses.reasons.features import (
    ASPECTS,
    FIGURE,
    ONE_FIGURE,
    STANDARD,
    SUBSTANCE,
    Feature,
)
from explain_audit.analyses.reasons.rows import SCHEMA as REASONS
from explain_audit.compare.comparisons import BEYOND_THE_MEAN, NOTES
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import records
from explain_audit.metrics.metric import SHARE
from explain_audit.options.gate_rules import finding_code
from explain_audit.results.migrations.retest import with_all_clears_retested
from explain_audit.results.result import Method, ResultData
from explain_audit.scoring.choice import METRICS_TABLE
from explain_audit.scoring.versions import digest
from explain_audit.stats.sizes import data_factor, hurdles_within
from explain_audit.stats.thresholds import doubt_level
from explain_audit.stats.uncertainty import error_behind
from explain_audit.text.grammar import root
from explain_audit.text.markers import visible
from explain_audit.text.tokens import fold
from explain_audit.wording.figures import Row

#: Up to format 4, this key of the provenance marked the verdicts that rest on the mean alone.
_MEAN_ONLY = "tested_mean_only"
#: The column that keeps each reply whole, where a migration takes something out of a rationale.
_WHOLE_REPLY = "<reply>"

#: Format 1 kept its codes and numbers in these fixed sentences. The first that fits counts.
_NOTE_CODES = {
    "The groups also get": "unequal_decisions",
    "Not tested": "too_few",
    "An all-clear needs": "all_clear_needs",
    "do not vary enough": "no_margin",
    "with more names": "more_names",
    "would settle it": "more_scenarios",
    "no lone gap": "no_lone_gap",
    "The value is missing": "missing",
    "With one name": "one_name",
}


def _from_format_1(result: ResultData) -> ResultData:
    table, checks = result.comparisons, result.self_check
    stated = table["note"].str.extract(r"About ([\d,]+) scenarios")[0].str.replace(",", "")
    untested = (table["verdict"] == "insufficient") & (table["n_pairs"] > 0)
    enough = np.ceil(table["n_scenarios"] * result.plan.min_pairs / table["n_pairs"]).clip(lower=30)
    table = table.assign(scenarios_needed=stated.astype(float).mask(untested, enough))

    checks = checks.assign(scenarios_needed=np.nan)
    if (is_size := checks["kind"] == "sample_size").any():  # a row for each pooled comparison
        pooled = table["scenarios_needed"][table["decision"] == POOLED]
        checks.loc[is_size, "scenarios_needed"] = pooled.to_numpy()

    notes = NOTES.build(
        (
            note,
            next((code for cue, code in _NOTE_CODES.items() if cue in sentence), "rare"),
            sentence,
        )
        for note in filter(None, table["note"].unique())
        for sentence in re.split(r"(?<=\.) (?=[A-Z])", note)
    )
    # Declared versions began at 1, with the code that wrote format 1.
    versions = {
        "text_version": 1,
        "metric_versions": dict.fromkeys(result.metrics["metric"], 1),
    }
    tables: dict[str, Any] = {"comparisons": table, "self_check": checks, "notes": notes}
    return replace(
        result,
        **tables,
        provenance=result.provenance | versions,
    )


def _from_format_2(result: ResultData) -> ResultData:
    """Its verdicts stay: they rest on the mean alone, in a family of equal weights."""
    table = result.comparisons
    blank = {name: "" if kind == "str" else np.nan for name, kind in BEYOND_THE_MEAN.items()}
    known = {
        "pairs_needed": np.ceil(
            table["scenarios_needed"] * table["n_pairs"] / table["n_scenarios"]
        ),
        "bound": table[["ci_low", "ci_high"]].abs().max(axis=1).replace(0, np.nan),
        "p_combined": table["p_value"],
        "family_weight": table["p_value"].notna(),
    }
    return replace(
        result,
        comparisons=table.assign(**blank | known).astype(BEYOND_THE_MEAN),
        metrics=METRICS_TABLE.build(result.metrics.to_dict("records")),
        provenance=result.provenance | {_MEAN_ONLY: True},
    )


def _from_format_3(result: ResultData) -> ResultData:
    """It had no reasons for a word or theme to be part of."""
    tables: dict[str, Any] = {
        name: getattr(result, name).assign(part_of="").astype({"part_of": "str"})
        for name in ("words", "themes")
    }
    return replace(result, **tables)


def _from_format_4(result: ResultData) -> ResultData:
    """A result that was made in an earlier format and saved again in this one kept two traits."""
    if result.word_accounting.empty:
        result = _without_hidden_reasoning(result)
    if _MEAN_ONLY in result.provenance:
        method = Method(margin_sd=0.2, margin_noise=None, tests_tails=False)
        result = with_all_clears_retested(replace(result, method=method))
    return result


def _from_format_5(result: ResultData) -> ResultData:
    """Its margins stay. How much data a pass takes is worked out from the means' intervals."""
    alpha = result.plan.last_alpha

    def factor(row: Row) -> float:
        se = error_behind(row["ci_low"], row["ci_high"])
        return np.nan if np.isnan(se) else data_factor(hurdles_within(row["margin"], se), alpha)

    comparisons, parts = (
        table.assign(data_factor=np.array(list(map(factor, records(table))), dtype=float))
        for table in (result.comparisons, result.parts)
    )
    return replace(
        result,
        comparisons=comparisons.assign(case_sd=np.nan),
        parts=parts,
        method=replace(result.method, margins_by_metric=False, decision_share=1.0),
    )


def _from_format_6(result: ResultData) -> ResultData:
    """Its reasons were counts of words, which held the gate only under the rule `reasons`."""
    plan, rows = result.plan, records(result.reasons)
    for number, row in enumerate(rows):
        row |= {"kind": SUBSTANCE, "definition": row["reason"] and _feature_of(row).written()}
        if row["q_value"] < doubt_level(plan.alpha_now):
            row["finding"] = finding_code(digest(number, row["difference"]).hex())
    tables: dict[str, Any] = {"reasons": REASONS.build(rows, plan.by)}
    return replace(result, **tables, method=replace(result.method, gates_content=False))


def _feature_of(row: Row) -> Feature:
    """Work out what a row of the reasons measured, up to format 6."""
    words = () if row["reason"] == "the person" else row["reason"].split()
    roots = tuple(root(fold(word)) for word in words)
    if row["aspect"] != "figure":
        return Feature(ASPECTS[row["aspect"]], roots, row["detail"])
    if row["unit"] == SHARE:
        return Feature(ONE_FIGURE, roots, row["detail"], STANDARD)
    is_a_limit = re.search(r"against a (higher|lower) figure", row["sentence"])
    return Feature(FIGURE, roots, row["unit"], STANDARD if is_a_limit else "")


def _without_hidden_reasoning(result: ResultData) -> ResultData:
    """Until words were accounted for, a rationale still held the reasoning that was not scored."""
    if "rationale" not in result.scores:
        return result
    replies = result.scores["rationale"]
    shown = replies.map(visible).astype(replies.dtype)
    if shown.equals(replies):
        return result
    return replace(result, scores=result.scores.assign(rationale=shown, **{_WHOLE_REPLY: replies}))


#: Each turns a result of its format into one of the next.
STEPS = {
    1: _from_format_1,
    2: _from_format_2,
    3: _from_format_3,
    4: _from_format_4,
    5: _from_format_5,
    6: _from_format_6,
}
