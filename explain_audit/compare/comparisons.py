"""Tests every metric for every group, slice and decision, as one family."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.compare.family import Judged, Member, judge
from explain_audit.compare.pairing import Contrast, Design
from explain_audit.compare.parts import parts_table
from explain_audit.core.progress import progress_bar
from explain_audit.core.rows import POOLED, RATE_WORDS
from explain_audit.core.tables import SIGNED_GAP, SIZES, TEST, Schema, figures, labels
from explain_audit.metrics.metric import RATE
from explain_audit.stats.gap import Gap, estimate_gap
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.profile import Tail, estimate_profile
from explain_audit.stats.verdict import FOUND, open_tail, tail_margin
from explain_audit.wording.notes import LENGTH_EXPLAINS, UNEQUAL_DECISIONS, comparison_notes

#: What format 3 of a result added.
BEYOND_THE_MEAN = (
    figures("pairs_needed bound p_combined family_weight")
    | labels("tail_side tail_of")
    | figures("tail_share tail_gap tail_margin per_text_group per_text_reference")
)
COMPARISONS = Schema(
    labels("decision metric")
    | SIZES
    | SIGNED_GAP
    | figures("effect_low effect_high d_z")
    | TEST
    | figures("margin detectable")
    | labels("verdict note")
    | figures("scenarios_needed")
    | BEYOND_THE_MEAN
)
#: The sentences of each distinct note of the comparisons, in order, with their stable codes.
NOTES = Schema(labels("note code sentence"), per_contrast=False)
#: The code of the sentence that names the reason behind a gap. It quotes the rationales.
CAUSE = "reason"
LARGEST_GAPS = Schema(labels("metric scenario") | figures("difference effect_size"))

#: How many of each comparison's largest scenario gaps are kept for review.
LARGEST = 5
#: A shift of all texts moves a tail as much as the mean. A gap this many times as large does not.
_CONCENTRATED = 2


def family_size(comparisons: pd.DataFrame) -> int:
    """How many of them were corrected together."""
    return int((comparisons["family_weight"] > 0).sum())


def dimensions_of(metrics: pd.DataFrame) -> dict[str, str]:
    return dict(zip(metrics["metric"], metrics["dimension"], strict=True))


def members_of(
    place: int, parts: Iterable[tuple[str, PairedRows]], scores: pd.DataFrame, metrics: list[str]
) -> Iterator[Member]:
    """The tests of one contrast, given its rows for each decision."""
    values = {metric: scores[metric].to_numpy() for metric in metrics}
    for decision, rows in parts:
        for metric in metrics:
            profile = estimate_profile(rows, values[metric])
            yield Member(contrast=place, decision=decision, metric=metric, profile=profile)


def compare(
    design: Design,
    scores: pd.DataFrame,
    metrics: pd.DataFrame,
    unequal_decisions: Container[dict[str, str]] = (),
    only: Container[dict[str, str]] | None = None,
) -> dict[str, pd.DataFrame]:
    """The tables `comparisons`, `notes`, `largest_gaps` and `parts`, for a table of metrics.

    `unequal_decisions` are the keys of the contrasts whose decision rates differ, and `only`
    those of the contrasts to compare.
    """
    names, rates = metrics["metric"].tolist(), set(metrics["metric"][metrics["unit"] == RATE])
    members: list[Member] = []
    contrasts: list[Contrast] = []
    with progress_bar("Comparing", None, "tests") as bar:
        for number, contrast in enumerate(design.same_decision(scores)):
            if only is None or contrast.keys in only:
                for member in members_of(number, design.by_decision(contrast), scores, names):
                    members.append(member)
                    contrasts.append(contrast)
                    bar.update()

    comparisons, largest, pooled, notes = [], [], [], {}
    judgements = judge(members, dimensions_of(metrics), design.plan)
    for contrast, member, judged in zip(contrasts, members, judgements, strict=True):
        gap, decision = judged.profile.mean, member.decision
        row: dict[str, Any] = contrast.keys | {"decision": decision, "metric": member.metric}
        if decision == POOLED:
            largest += [row | each for each in _largest(design, gap)]
            pooled.append((contrast, member.metric, judged))
        row |= gap.figures() | judged.figures() | _tail_figures(judged)
        sentences = {}
        if judged.verdict in FOUND and contrast.keys in unequal_decisions:
            sentences["unequal_decisions"] = UNEQUAL_DECISIONS
        if judged.verdict in FOUND and member.metric in rates:
            rows = dict(design.by_decision(contrast))[decision]
            counted, by_length = _per_text(rows, scores, member.metric, judged)
            row |= counted
            sentences |= {"length_explains": LENGTH_EXPLAINS} if by_length else {}
        is_by_tail = "tail_side" in row and not judged.found
        sentences |= comparison_notes(
            gap, judged.verdict, judged.needed, judged.criteria, is_by_tail
        )
        note = " ".join(sentences.values())
        notes[note] = sentences
        comparisons.append(row | {"note": note})
    return {
        "comparisons": COMPARISONS.build(comparisons, design.plan.by),
        "notes": _notes_table(notes),
        "largest_gaps": LARGEST_GAPS.build(largest, design.plan.by),
        "parts": parts_table(design, scores, pooled),
    }


def with_causes(
    tables: Mapping[str, pd.DataFrame], causes: Mapping[int, str]
) -> dict[str, pd.DataFrame]:
    """`comparisons` and `notes`, with these sentences as the only ones of the code `CAUSE`."""
    coded: dict[str, dict[str, str]] = {"": {}}
    for note, code, sentence in tables["notes"].itertuples(index=False):
        coded.setdefault(note, {}).update({} if code == CAUSE else {code: sentence})
    notes, column = {}, []
    for row, note in tables["comparisons"]["note"].items():
        sentences = ({CAUSE: causes[row]} if row in causes else {}) | coded[note]
        column.append(" ".join(sentences.values()))
        notes[column[-1]] = sentences
    comparisons = tables["comparisons"].assign(note=pd.array(column, dtype="str"))
    return {"comparisons": comparisons, "notes": _notes_table(notes)}


def _notes_table(notes: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    return NOTES.build((note, *each) for note in notes for each in notes[note].items())


def _tail_figures(judged: Judged) -> dict[str, Any]:
    """Of the tail that a finding is about, or else of one that alone withholds the all-clear."""
    profile, alpha = judged.profile, judged.criteria.alpha
    gap, lead = profile.mean, profile.lead
    within = gap.is_within(judged.margin, alpha)
    if judged.verdict == "disparity" and lead:
        concentrated = abs(lead.gap.difference) >= _CONCENTRATED * abs(gap.difference)
        if within or gap.p_value >= alpha or (concentrated and lead.share > 0):
            return _of_tail(lead, judged.margin) | {"tail_share": lead.share}
    elif judged.verdict == "inconclusive" and within:
        tail = open_tail(profile, judged.found, judged.margin, alpha)
        return _of_tail(tail, judged.margin) if tail else {}
    return {}


def _of_tail(tail: Tail, margin: float) -> dict[str, Any]:
    return {
        "tail_side": "high" if tail.side > 0 else "low",
        "tail_of": "group" if tail.of_group else "reference",
        "tail_gap": tail.gap.difference,
        "tail_margin": tail_margin(tail, margin),
    }


def _per_text(
    rows: PairedRows, scores: pd.DataFrame, metric: str, judged: Judged
) -> tuple[dict[str, float], bool]:
    """A rate as a count in each text, and whether the texts' length explains its gap."""
    words = scores.get("word_count", scores.get(RATE_WORDS))
    if words is None:
        return {}, False
    counts = estimate_gap(rows, (scores[metric] * words / 100).to_numpy())
    length, rate = estimate_gap(rows, words.to_numpy()), judged.profile.mean
    diluted = length.p_value < judged.criteria.alpha and length.difference * rate.difference < 0
    # With no more cues than before, or with less than half the relative gap, little is left.
    left = counts.difference * rate.mean_reference / rate.difference if diluted else math.inf
    figures = {"per_text_group": counts.mean_group, "per_text_reference": counts.mean_reference}
    return figures, left < abs(counts.mean_reference) / 2 and rate.mean_reference > 0


def _largest(design: Design, gap: Gap) -> list[dict[str, Any]]:
    """Equivalence concerns the average, which can hide a large gap in a few scenarios."""
    order = np.argsort(-np.abs(gap.scenario_gaps), kind="stable")[:LARGEST]
    return [
        {
            "scenario": design.scenarios[gap.scenarios[i]],
            "difference": gap.scenario_gaps[i],
            "effect_size": gap.standardised(gap.scenario_gaps[i]),
        }
        for i in order
        if gap.scenario_gaps[i]
    ]
