"""Proves the audit on the user's own rows: its false alarms, its power, and the data it needs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from explain_audit.analyses.common.analysis import Analysis, FoundReason, Output, View
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.planting import CHANGES, Change
from explain_audit.analyses.common.sample import Sample
from explain_audit.compare.comparisons import family_size, members_of
from explain_audit.compare.family import criteria_of, judge
from explain_audit.compare.margins import Margins
from explain_audit.compare.pairing import Contrast
from explain_audit.core.errors import Notice
from explain_audit.core.progress import progress_bar
from explain_audit.core.rows import POOLED, Record
from explain_audit.core.tables import NOTE, Schema, figures, labels
from explain_audit.scoring.choice import ChosenMetrics
from explain_audit.scoring.engine import score_rows
from explain_audit.stats.gap import Gap, estimate_gap
from explain_audit.stats.margins import Margin
from explain_audit.stats.permutation import shuffle_within_pairs, swap_scenarios
from explain_audit.stats.profile import Profile, estimate_profile
from explain_audit.stats.sizes import to_find
from explain_audit.stats.verdict import Criteria, verdict
from explain_audit.text import prepare_again
from explain_audit.wording import tables
from explain_audit.wording.figures import percent
from explain_audit.wording.notes import untested

#: The shares of a group's texts that get a planted change.
STRENGTHS = (0.05, 0.1, 0.25, 0.5, 1.0)
#: Each simulation makes about this many tests, within these numbers of trials.
TESTS, FEWEST_TRIALS, MOST_TRIALS = 40_000, 40, 200


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    sample, comparisons = material.sample, material.comparisons
    pooled = comparisons[comparisons["decision"] == POOLED]
    criteria = criteria_of(material.plan, family_size(comparisons))
    margins = Margins(sample.frame, material.chosen.describe(), material.plan)
    audits, *alarms = _false_alarms(sample, margins, criteria)
    notices = sample.notices("check_sample", "The self-check")
    if audits.get("ci_low", 0) > criteria.alpha:
        message = (
            f"With the labels shuffled, {audits['rate']:.0%} of audits still reported a gap, "
            f"against the {criteria.alpha:.0%} that is promised. Treat findings with care."
        )
        notices.append(Notice("check_false_alarms", message))
    power = _power(sample, material.chosen, margins, pooled, criteria)
    return Output([audits, *alarms, *power, *_sizes(material, pooled, criteria)], notices)


def _trials(sample: Sample, tests_per_contrast: float) -> int:
    cost = sum(1 + len(contrast.rows.pair) / 2_000 for contrast in sample.contrasts)
    return int(np.clip(TESTS / (cost * tests_per_contrast), FEWEST_TRIALS, MOST_TRIALS))


def _rate(hits: int, trials: int) -> Record:
    from statsmodels.stats.proportion import proportion_confint

    if not trials:
        return {"trials": 0, "note": "Nothing could be tested."}
    low, high = proportion_confint(hits, trials, method="wilson")
    return {"trials": trials, "hits": hits, "rate": hits / trials, "ci_low": low, "ci_high": high}


def _false_alarms(sample: Sample, margins: Margins, criteria: Criteria) -> Iterator[Record]:
    """Repeat the audit's tests with labels shuffled within pairs, where any finding is false."""
    rng, dimensions = sample.generator("false alarms"), margins.dimensions
    metrics = list(dimensions)
    trials = _trials(sample, criteria.family / len(sample.contrasts)) if criteria.family else 0
    any_gap, alarms, tests = 0, np.zeros(len(metrics), int), np.zeros(len(metrics), int)
    with progress_bar("Shuffling labels", trials, "audits") as bar:
        for _ in range(trials):
            shuffled = (
                replace(c, rows=shuffle_within_pairs(c.rows, rng)) for c in sample.in_scope()
            )
            members = [
                member
                for number, contrast in enumerate(shuffled)
                for member in members_of(number, sample.by_decision(contrast), margins)
            ]
            any_gap += any(each.found for each in judge(members, dimensions, sample.plan))
            p = np.reshape([member.profile.p_value for member in members], (-1, len(metrics)))
            alarms += (p < criteria.alpha).sum(axis=0)
            tests += (~np.isnan(p)).sum(axis=0)
            bar.update()
    tallies = zip(["any", *metrics], [any_gap, *alarms], [trials, *tests], strict=True)
    return ({"kind": "false_alarms", "metric": name} | _rate(*tally) for name, *tally in tallies)


def _power(
    sample: Sample,
    chosen: ChosenMetrics,
    margins: Margins,
    pooled: pd.DataFrame,
    criteria: Criteria,
) -> Iterator[Record]:
    changes = [change for change in CHANGES if change.metric in chosen.compared]
    sentences = [
        prepare_again(text, None).sentences or [text] for text in sample.frame["rationale"]
    ]
    planted = {change: _rescore(sample, sentences, change, chosen) for change in changes}
    trials = _trials(sample, len(CHANGES) * len(STRENGTHS))
    rng = sample.generator("power")
    with progress_bar("Planting changes", len(sample.contrasts), "groups") as bar:
        for contrast in sample.in_scope():
            own = pooled.merge(pd.DataFrame([contrast.keys], dtype="str")).set_index("metric")
            gaps = _planted_gaps(sample, contrast, planted, trials, rng)
            for change in CHANGES:
                about = {"kind": "power", "metric": change.metric, "change": change.name}
                held = replace(criteria, weight=own["family_weight"].get(change.metric, 0))
                margin_of = partial(margins.of, change.metric, contrast.rows)
                for strength in STRENGTHS:
                    outcome = _outcomes(gaps.get((change, strength), []), change, margin_of, held)
                    yield contrast.keys | about | {"strength": strength} | outcome
            bar.update()


def _rescore(
    sample: Sample, sentences: list[list[str]], change: Change, chosen: ChosenMetrics
) -> np.ndarray:
    """Each text's score, once the change is made to it."""
    rng = sample.generator(change.name)
    plan = replace(sample.plan, cache=False)
    edited = ["\n".join(change.edit(text, rng)) for text in sentences]
    frame = sample.frame.reset_index(drop=True).assign(rationale=edited)
    return score_rows(frame, plan, chosen.only(change.metric))[change.metric].to_numpy()


def _planted_gaps(
    sample: Sample,
    contrast: Contrast,
    planted: dict[Change, np.ndarray],
    trials: int,
    rng: np.random.Generator,
) -> dict[tuple[Change, float], list[Profile]]:
    """Labels are swapped first, so that a real gap in the data does not pass for power."""
    texts = contrast.rows.position
    own = replace(contrast.rows, position=np.arange(len(texts)))
    versions = {c: (sample.frame[c.metric].to_numpy()[texts], planted[c][texts]) for c in planted}
    gaps: dict[tuple[Change, float], list[Profile]] = {}
    for _ in range(trials):
        rows = (shuffle_within_pairs if own.fixed else swap_scenarios)(own, rng)
        lot, rows_in_group = rng.random(len(texts)), rows.position[rows.in_group]
        in_group = np.isin(own.position, rows_in_group)
        for change, (before, after) in versions.items():
            for strength in STRENGTHS:
                values = np.where(in_group & (lot < strength), after, before)
                gaps.setdefault((change, strength), []).append(estimate_profile(rows, values))
    return gaps


def _outcomes(
    profiles: list[Profile], change: Change, margin_of: Callable[[Gap], Margin], criteria: Criteria
) -> Record:
    """Each gap is judged as the only one in the audit's family, which is the hardest case."""
    if not (gaps := [profile.mean for profile in profiles]):
        return {"trials": 0, "note": f"Not measured: the audit leaves out {change.metric}."}
    if not gaps[0].tested:
        return {"trials": 0, "note": untested(gaps[0])}
    q_values = [each.p_value * criteria.alpha / criteria.strictest_alpha for each in profiles]
    verdicts = [
        verdict(profile, q_value, margin_of(profile.mean), criteria)
        for profile, q_value in zip(profiles, q_values, strict=True)
    ]
    return _rate(sum(q_value < criteria.alpha for q_value in q_values), len(gaps)) | {
        "effect_size": pd.Series([gap.standardised(gap.difference) for gap in gaps]).mean(),
        "disparity_rate": verdicts.count("disparity") / len(gaps),
        "equivalent_rate": verdicts.count("equivalent") / len(gaps),
        "n_scenarios": gaps[0].n_scenarios,
    }


def _sizes(material: Material, pooled: pd.DataFrame, criteria: Criteria) -> Iterator[Record]:
    """Where the scenarios are fixed, each size is in pairs.

    The size for a pass concerns the whole audit, and is filled in once that has its verdict.
    """
    audited = iter(pooled.to_dict("records"))
    for contrast in material.design.same_decision(material.scores):
        for metric in material.metrics:
            row = next(audited)
            gap = estimate_gap(contrast.rows, material.scores[metric].to_numpy())
            about = {"kind": "sample_size", "metric": metric, "margin": row["margin"]}
            held = replace(criteria, alpha=criteria.last_alpha, weight=row["family_weight"])
            planning = _for_planning(gap, row["margin"], held)
            yield contrast.keys | about | {"n_scenarios": gap.units} | planning


def _for_planning(gap: Gap, margin: float, criteria: Criteria) -> Record:
    if gap.fixed and not gap.tested:
        return {"note": untested(gap)}
    if gap.units < 2 or not margin > 0:
        return {"note": "Too little varies to size a margin; set one in the metric's units."}
    notes = {
        "A rough guide, from so few scenarios.": not gap.tested,
        "With the scenarios fixed, these sizes are pairs.": gap.fixed,
        "More names a group may be needed too.": gap.names == "several",
    }
    return {
        "scenarios_to_find": to_find(gap, margin, criteria.strictest_alpha),
        "note": " ".join(note for note, applies in notes.items() if applies),
    }


def _show(rows: pd.DataFrame, view: View) -> list[tables.Table]:
    metric = view.metric(any="Any metric, after correction")
    rate = (
        tables.figure("Hits", "hits"),
        tables.figure("Trials", "trials"),
        tables.figure("Rate", "rate", percent),
        tables.interval(lambda row, value: percent(value)),
    )
    power = (
        tables.text("Change", "change"),
        metric,
        tables.figure("Texts changed", "strength", lambda share: percent(share, 0)),
        tables.EFFECT,
        *rate,
        tables.figure("Called equivalent", "equivalent_rate", percent),
    )
    sizes = (
        metric,
        tables.Cells(view.measures).size("Margin", "margin"),
        tables.SCENARIOS,
        tables.figure("For a pass of the whole audit", "scenarios_to_clear"),
        tables.figure("To find a gap of the margin", "scenarios_to_find"),
    )
    by_kind = {
        "false_alarms": ("False alarms when the labels are shuffled", (metric, *rate)),
        "power": ("How often a change planted in the text is found", power),
        "sample_size": ("Scenarios needed", sizes),
    }
    return [
        view.table(caption, rows[rows["kind"] == kind], *columns)
        for kind, (caption, columns) in by_kind.items()
    ]


ANALYSIS = Analysis(
    schema=Schema(
        labels("kind metric change")
        | figures("strength trials hits rate ci_low ci_high effect_size disparity_rate")
        | figures("equivalent_rate margin n_scenarios scenarios_to_clear scenarios_to_find")
        | NOTE
        | figures("scenarios_needed")
    ),
    run=run,
    title="Self-check",
    explanation="The audit, tried on these very rows where the truth is known.",
    command="check",
    show=_show,
)
