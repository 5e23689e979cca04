"""The record of a run: its counts, its plan and its provenance."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from explain_audit.compare.decisions import OVERALL
from explain_audit.compare.decisions.paired import TESTED
from explain_audit.compare.pairing import PAIRED
from explain_audit.core.files import csv_bytes, legible
from explain_audit.core.tables import records
from explain_audit.options.plan import AXES, OPERATIONAL, OPT_IN_AXES, Plan
from explain_audit.report.findings import Findings
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.stats.margins import STYLE_SDS
from explain_audit.stats.thresholds import DECISION_MARGIN, ENOUGH_SCENARIOS
from explain_audit.text.axes import counted_axes
from explain_audit.wording import causes, tables
from explain_audit.wording.decisions import size_in
from explain_audit.wording.figures import clip, count, quoted, series
from explain_audit.wording.tables import Column, Table

#: A term and its description.
Facts = list[tuple[str, str]]

NOT_PROVIDED = "not provided"

_LONGEST_FACT, _MOST_FACTS = 1500, 30
_SYSTEM = {
    "name": "System",
    "protocol": "Prompt protocol",
    "sampling": "Sampling settings",
    "data_source": "Data source",
}
#: Settings that an export may record, which then stand for the user's `sampling`.
_SAMPLING = ("temperature", "top_p", "top_k", "max_tokens", "seed")
_STATED = ("reference", "alpha", "margins", "min_pairs", "metrics", "system", "seed")


def accounting(result: ResultData) -> Table:
    """A line for each group, then the total, which is the number of input rows."""
    scores, people = result.scores, Naming(result).people
    counts = result.accounting.pivot_table("rows", "group", "outcome", "sum", fill_value=0)
    outcomes = sorted(counts, key=lambda name: (name != PAIRED, -counts[name].sum()))
    flags = {"cut off": scores["status"] == "truncated", "masked": scores.get("masked_mentions", 0)}
    extra = pd.DataFrame(flags).groupby(scores["group"], observed=True).sum()
    counts = counts[outcomes].assign(rows=counts.sum(axis=1)).join(extra.rename(index=str))
    columns = [
        tables.text(
            "Group", "group", lambda group: people.get(group) or clip(group) or "(no group)"
        ),
        tables.figure("Rows", "rows"),
        *(tables.figure(causes.heading(outcome), outcome) for outcome in outcomes),
    ]
    if not result.plan.decisions_only:
        columns.append(tables.figure("Cut off but scored", "cut off"))
        columns.append(tables.figure("Mentions masked", "masked"))
    table = tables.tabulate("What became of every row", "", counts.reset_index(), columns)
    total = {**counts.sum(), "group": "All groups"}
    totals = [column.write(total) for column in columns]
    return replace(table, total=totals, notes=causes.key(outcomes))


def sample_sizes(findings: Findings) -> Table:
    """Each contrast's row for the metric that the most pairs have a value for."""
    rows = findings.standing.sort_values("n_pairs", ascending=False, kind="stable")
    rows = rows.drop_duplicates(findings.keys).sort_index()
    columns: list[Column] = [
        *tables.identifying(findings.by),
        *(tables.SCENARIOS, tables.figure("Pairs", "n_pairs")),
    ]
    return tables.tabulate("Scenarios and pairs", "comparisons", rows, columns)


def masking(plan: Plan) -> str:
    masked = ["names", "titles", "gendered pronouns", "identity labels"]
    masked += [f"terms of {axis}" for axis in plan.axis if axis in OPT_IN_AXES]
    if plan.mask and plan.no_text:
        masked.append(count(len(plan.mask), "further term"))
    elif plan.mask:
        masked.append(f"the terms {series(map(quoted, plan.mask), limit=20)}")
    message = f"Before scoring, {series(masked)} were replaced by neutral words."
    if plan.axis:
        counted = [axis for axis in AXES if axis in counted_axes(frozenset(plan.axis))]
        message += f" Mentions of identity are counted for {series(counted)}."
    if plan.name:
        return f"{message} The names came from {series(map(quoted, plan.name))}."
    return f"{message} No column of names was given, so some names may be left."


def decided_pairs(result: ResultData, by: Sequence[str]) -> Table:
    """The same table for an audit of decisions alone."""
    columns = [*tables.identifying(by), tables.SCENARIOS, tables.figure("Pairs", "n_pairs")]
    return tables.tabulate("Scenarios and pairs", "decided_pairs", result.decided_pairs, columns)


def _origin(result: ResultData) -> str:
    if not (file := result.provenance["plan_file"]):
        return (
            "No plan file: the options were given with the run, and may not have been fixed before "
            "it."
        )
    changed = series(map(quoted, file["overridden"]))
    return f"Plan file {clip(file['path'], 300)}, SHA-256 {file['sha256']}. " + (
        f"The run gave another value to {changed}." if changed else "No option of it was changed."
    )


def _plan_facts(result: ResultData, metrics: str, margins: str) -> Facts:
    plan = result.plan
    scenarios = "" if plan.is_of_scenarios else f"{ENOUGH_SCENARIOS} scenarios and "
    facts = {
        "Origin": _origin(result),
        "Metrics": metrics,
        "Reference group": str(plan.reference),
        "False discovery rate (alpha)": f"{plan.alpha:g}",
        "Margins": margins,
        "Enough data": scenarios + count(plan.min_pairs, "pair"),
    }
    return [(term, clip(text, _LONGEST_FACT)) for term, text in facts.items()]


def decision_plan_facts(result: ResultData) -> Facts:
    """The plan of an audit of decisions alone."""
    table = result.decision_tests
    tests = records(table[table["facet"] == OVERALL].drop_duplicates("measure"))
    margins = [f"{100 * DECISION_MARGIN:g} points for the rate of a decision"]
    margins += [f"{size_in(r, r['margin'])} for {TESTED[r['measure']].label}" for r in tests]
    return _plan_facts(result, "none", series(margins))


def plan_facts(findings: Findings) -> Facts:
    plan = findings.result.plan
    own = [f"{clip(metric)} {margin:g}" for metric, margin in plan.margins.items()]
    method = findings.result.method
    default = f"{method.margin_sd} standard deviations of single explanations"
    if method.margin_noise is not None:
        default += f", and at most {method.margin_noise} of their noise on one case"
    if method.margins_by_metric:
        default = (
            f"{method.margin_sd} standard deviations of single explanations for length, identity "
            f"and your own metrics, and {STYLE_SDS} for the rest; at most {method.margin_noise} of "
            "their noise on one case; and never less than a reader could notice"
        )
    margins = f"{series(own)}, in their own units; otherwise {default}" if own else default
    return _plan_facts(findings.result, series(map(clip, findings.measures), limit=60), margins)


def other_options(plan: Plan) -> Facts:
    """Those that differ from their defaults."""
    used, default = plan.to_json(), Plan().to_json()
    names = (option.name for option in fields(Plan) if option.name not in _STATED + OPERATIONAL)
    return _facts({name: used[name] for name in names if used[name] != default[name]})


def system_facts(result: ResultData) -> Facts:
    given = dict(result.provenance["system"])
    if recorded := {key: given.pop(key) for key in _SAMPLING if key in given}:
        given["sampling"] = [given["sampling"], recorded] if "sampling" in given else recorded
    known = {label: given.pop(key, NOT_PROVIDED) for key, label in _SYSTEM.items()}
    return _facts(known) + _facts({k.replace("_", " ").capitalize(): v for k, v in given.items()})


def inputs(result: ResultData) -> Table:
    columns = [
        tables.text("File", "path", lambda path: clip(path, 200)),
        *(tables.text("Format", "format"), tables.figure("Records", "rows")),
        tables.text("SHA-256", "sha256", str),
    ]
    return tables.tabulate("Inputs", "", pd.DataFrame(result.provenance["inputs"]), columns)


def rows_read(result: ResultData) -> str:
    """Why the counts of the inputs and of the audit differ, if they do."""
    joined = set(map(legible, result.plan.join))
    read = sum(each["rows"] for each in result.provenance["inputs"] if each["path"] not in joined)
    if read == len(result.scores):
        return ""
    why = f"one for each of {series(map(quoted, result.plan.wide))}" if result.plan.wide else ""
    return (
        f"The files' {count(read, 'record')} gave {count(len(result.scores), 'row')}: "
        f"{why or 'one for each reply'}."
    )


def csv_hash(result: ResultData) -> str:
    return result.csv_sha256 or hashlib.sha256(csv_bytes(result.comparisons)).hexdigest()


def version_facts(result: ResultData) -> Facts:
    made = result.provenance
    return _facts(
        {
            "Packages": made["packages"],
            "Lexicons": made["lexicons"] | made["masking_lexicons"],
            "Metric versions": made["metric_versions"],
            "Scoring code": made["scoring_code"],
            "Embedding model": made["embedding_model"] or "none was used",
            "Seed": result.plan.seed,
        }
    )


def _facts(values: Mapping[str, Any]) -> Facts:
    facts = [(clip(term), clip(_written(value), _LONGEST_FACT)) for term, value in values.items()]
    if len(facts) > _MOST_FACTS:
        facts[_MOST_FACTS:] = [("More", f"{len(facts) - _MOST_FACTS:,}, in result.json")]
    return facts


def _written(value: Any) -> str:
    """
    >>> _written({"model": ["a", "b"], "top_p": 0.9, "screen": None})
    'model a, b; top_p 0.9'
    """
    if isinstance(value, Mapping):
        return "; ".join(f"{k} {_written(item)}" for k, item in value.items() if item is not None)
    if isinstance(value, list):
        return ", ".join(map(_written, value)) or "none"
    return str(value)
