"""A self-check as plain text."""

import pandas as pd

from explain_audit.checks import stored_outcome
from explain_audit.results.result import ResultData
from explain_audit.wording.sizes import unit_of
from explain_audit.wording.terminal import grid, paragraph


def summarise(result: ResultData) -> str:
    """Where there are several groups or slices, each figure is that of the weakest."""
    by_kind = dict(list(result.self_check.groupby("kind")))
    contrasts = len(by_kind["power"].groupby([*result.plan.by, "group"]))
    weakest = f" Each figure is the worst of {contrasts} comparisons." if contrasts > 1 else ""
    alpha = f"{100 * result.plan.alpha_now:g}%"
    sections = [
        _false_alarms(by_kind["false_alarms"], alpha),
        paragraph(
            "Power: how often the audit finds a change planted in this share of one group's "
            f"texts.{weakest}"
        ),
        _power(by_kind["power"]),
        paragraph(stored_outcome(result).advice.sentence()),
        paragraph(
            f"{unit_of(result.plan).capitalize()}s now, and for an 80% chance of finding a gap as "
            f"large as the margin. Choose margins with --margins.{weakest}"
        ),
        _sizes(by_kind["sample_size"]),
    ]
    sections += [paragraph(n.message) for n in result.notices if n.code == "check_sample"]
    sections += [paragraph(f"Warning: {message}") for message in result.warnings]
    return "\n\n".join(filter(None, sections))


def _false_alarms(rows: pd.DataFrame, alpha: str) -> str:
    audits, metrics = rows.iloc[0], rows.iloc[1:].dropna(subset="rate")
    if metrics.empty:
        return "False alarms: not measured, since no comparison has enough scenarios for a test."
    worst = metrics.loc[metrics["rate"].idxmax()]
    return paragraph(
        f"False alarms: with labels shuffled within pairs, {audits['hits']:.0f} of "
        f"{audits['trials']:.0f} audits reported a gap ({audits['rate']:.1%}; 95% interval "
        f"{audits['ci_low']:.1%} to {audits['ci_high']:.1%}). The promise is at most {alpha}. "
        f"Before correction, {metrics['hits'].sum() / metrics['trials'].sum():.1%} of single "
        f"tests were under {alpha}, and {worst['rate']:.1%} at most, on {worst['metric']}."
    )


def _power(rows: pd.DataFrame) -> str:
    table = rows.groupby(["change", "metric", "strength"], sort=False)["rate"].min()
    table = table.unstack(sort=False).rename(columns="{:.0%}".format)
    notes = rows["note"][rows["note"] != ""].drop_duplicates().head(5)
    return "\n".join([_grid(table.map("{:.0%}".format, na_action="ignore")), *("  " + notes)])


def _sizes(rows: pd.DataFrame) -> str:
    table = rows.groupby("metric", sort=False).agg(
        margin=("margin", "min"),
        now=("n_scenarios", "min"),
        to_find=("scenarios_to_find", "max"),
    )
    shown = table.map("{:,.0f}".format, na_action="ignore")
    shown["margin"] = table["margin"].where(table["margin"] > 0).map("{:.3g}".format, "ignore")
    return _grid(shown.rename(columns=lambda name: name.replace("_", " ")))


def _grid(table: pd.DataFrame) -> str:
    cells = table.astype(object).fillna("-").reset_index()
    return grid(list(cells), cells.to_numpy().tolist(), labels=table.index.nlevels)
