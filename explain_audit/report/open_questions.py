"""The comparisons that have no finding: those that pass, and what the open ones do rule out."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from explain_audit.compare.comparisons import all_clears
from explain_audit.compare.parts import varying
from explain_audit.core.tables import among, records
from explain_audit.report.standing import REPEATED, Standing
from explain_audit.stats.thresholds import MIN_REPEATS, MIN_SCENARIOS
from explain_audit.stats.verdict import CLEARED, UNSETTLED
from explain_audit.wording.figures import FEW, Row, as_sentence, count, series

PASSING = "Pass: shown to be inside the margin"
OPEN = "Open, which does not mean equal"


@dataclass(frozen=True)
class Remark:
    """A sentence, and the contrast that it is about. One on the whole audit has no row."""

    sentence: str
    row: Row | None = None

    def __str__(self) -> str:
        return self.sentence


def tally(standing: Standing) -> str:
    """Count the comparisons of the metrics, so that the parts add up to their product."""
    counts, naming = standing.tally, standing.naming
    total, groups = sum(counts.values()), standing.contrasts["group"].nunique()
    sizes = {"metric": len(standing.measures), "group": groups, naming.noun: naming.n_places}
    if sizes["metric"] * groups * naming.n_places != total:  # not every slice has every group
        sizes = {"metric": sizes["metric"], "pairing": len(standing.contrasts)}
    factors = [count(n, noun) for noun, n in sizes.items() if n > 1]
    product = f" ({' × '.join(factors)})" if len(factors) > 1 else ""
    shares = {
        "with a finding": counts["disparity"],
        "repeating one of those": counts[REPEATED],
        "inside the margin": sum(counts[name] for name in CLEARED),
        "open": sum(counts[name] for name in UNSETTLED),
    }
    each = ", ".join(f"{n:,} {meaning}" for meaning, n in shares.items() if n)
    return f"The metrics make {count(total, 'comparison')}{product}: {each}."


def lists(standing: Standing) -> list[tuple[str, list[Remark]]]:
    """Both lists under their titles, less one that is empty."""
    both = {PASSING: _standing_as(standing, CLEARED), OPEN: _open(standing)}
    return [(title, remarks) for title, remarks in both.items() if remarks]


def _open(standing: Standing) -> list[Remark]:
    rows, parts = standing.standing[standing.are(UNSETTLED)], standing.result.parts
    cleared = all_clears(standing.comparisons)
    is_open = (parts["verdict"] == "inconclusive") & among(parts, cleared, standing.of_cell)
    return [
        *_standing_as(standing, UNSETTLED),
        *_untested(standing, rows[rows["verdict"] == "insufficient"]),
        *_ruled_out(standing, rows.drop(cleared.index, errors="ignore")),
        *_of_parts(standing, parts[is_open]),
    ]


def _standing_as(standing: Standing, verdicts: tuple[str, ...]) -> list[Remark]:
    rows, measures = standing.standing[standing.are(verdicts)], standing.measures
    if len(standing.contrasts) <= FEW:
        remarks = []
        for contrast, own in rows.groupby(standing.keys, sort=False, dropna=False):
            row = dict(zip(standing.keys, contrast, strict=True))
            said = f"{standing.naming.contrast(row)}: {_metric_list(standing, own)}"
            remarks.append(Remark(as_sentence(said), row))
        return remarks
    if rows.empty:
        return []
    counts = rows["metric"].value_counts()
    each = [f"{measures[metric].name} ({n:,})" for metric, n in counts.items()]
    metrics = series(each) if len(each) < 6 else count(len(each), "metric")
    return [Remark(f"{len(rows):,} of the {len(standing.standing):,} comparisons, on {metrics}.")]


def _metric_list(standing: Standing, rows: pd.DataFrame) -> str:
    slight = rows["verdict"] == "trivial"
    if len(rows) == len(standing.measures) > 1 and not slight.any():
        return f"all {len(rows):,} metrics"
    plain, real = (
        series((standing.measures[metric].name for metric in own["metric"]), limit=16)
        for own in (rows[~slight], rows[slight])
    )
    return "; ".join(filter(None, [plain, real and f"a real but slight gap in {real}"]))


def _untested(standing: Standing, rows: pd.DataFrame) -> Iterator[Remark]:
    """Say how many comparisons had too little data for a test, if any had."""
    if rows.empty:
        return
    least, most = rows["n_scenarios"].min(), rows["n_scenarios"].max()
    had = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    lack = f"{had} of the {MIN_SCENARIOS} paired scenarios"
    if standing.result.plan.is_of_scenarios:
        lack = f"under the {MIN_REPEATS} different repeats"
    some = count(len(rows), "comparison")
    yield Remark(f"{some} could not be tested, with {lack} that a test needs.")


def _ruled_out(standing: Standing, rows: pd.DataFrame) -> Iterator[Remark]:
    """The largest bound on each metric."""
    bounds, measures = rows.groupby("metric", sort=False)["bound"].max().dropna(), standing.measures
    each = [
        f"{measures[name].amount(size)} in {measures[name].name}" for name, size in bounds.items()
    ]
    if each:
        yield Remark(f"They do rule out gaps over {series(each, limit=4)}.")


def _of_parts(standing: Standing, parts: pd.DataFrame) -> Iterator[Remark]:
    stands_out = varying(parts, standing.result.plan.alpha_now)
    for row, varies in zip(records(parts.head(FEW)), stands_out, strict=False):
        measure = standing.measures[row["metric"]]
        subject = as_sentence(f"{standing.naming.contrast(row)}, on {measure.name}")
        yield Remark(f"{subject} {measure.describe_part(row, varies=varies)}", row)
    if len(parts) > FEW:
        yield Remark(f"And {count(len(parts) - FEW, 'more part')} of the data, in the report.")
