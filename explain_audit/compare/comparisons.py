"""Tests every metric for every group, slice and decision, as one family."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.compare import fixed_replies
from explain_audit.compare.family import Judged, Member, judge
from explain_audit.compare.pairing import Contrast, Design
from explain_audit.compare.parts import parts_table
from explain_audit.core.progress import progress_bar
from explain_audit.core.rows import POOLED, RATE_WORDS, Record
from explain_audit.core.tables import SIGNED_GAP, SIZES, TEST, Schema, figures, labels
from explain_audit.metrics.metric import RATE
from explain_audit.stats.gap import estimate_gap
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


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """One metric's test for one contrast and decision, with what a reader should know of it."""

    contrast: Contrast
    judged: Judged
    #: Its row of the table `comparisons`, but for the note.
    row: Record
    #: The sentences of its note, by their codes.
    sentences: dict[str, str]


@dataclass(frozen=True)
class Comparisons:
    """The finished tests of an audit, from which its tables are made."""

    design: Design
    scores: pd.DataFrame
    tests: list[Comparison]

    @cached_property
    def figures(self) -> pd.DataFrame:
        """The table `comparisons` with blank notes. A row's label is its place in `tests`."""
        return COMPARISONS.build((test.row for test in self.tests), self.design.plan.by)

    def tables(self, causes: Mapping[int, str] | None = None) -> dict[str, pd.DataFrame]:
        """Make the tables `comparisons`, `notes`, `largest_gaps` and `parts`.

        `causes` has a sentence for each row of `figures` whose gap a reason accounts for.
        """
        sentences = [test.sentences for test in self.tests]
        for row, cause in (causes or {}).items():
            sentences[row] = {CAUSE: cause} | sentences[row]
        pooled = [test for test in self.tests if test.row["decision"] == POOLED]
        largest = (row for test in pooled for row in _largest(self.design, test))
        to_split = [(test.contrast, test.row["metric"], test.judged) for test in pooled]
        return _with_notes(self.figures, sentences) | {
            "largest_gaps": LARGEST_GAPS.build(largest, self.design.plan.by),
            "parts": parts_table(self.design, self.scores, to_split),
        }


def compare_metrics(
    design: Design,
    scores: pd.DataFrame,
    metrics: pd.DataFrame,
    unequal_decisions: Container[dict[str, str]] = (),
    only: Container[dict[str, str]] | None = None,
    fixed: Container[dict[str, str]] = (),
) -> Comparisons:
    """Test each of a table of metrics for every contrast and decision, as one family.

    `unequal_decisions` are the keys of the contrasts whose decision rates differ, `only` those
    of the contrasts to compare, and `fixed` those whose replies do not vary with the case.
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

    tests = []
    judgements = judge(members, dimensions_of(metrics), design.plan)
    for contrast, member, judged in zip(contrasts, members, judgements, strict=True):
        gap, decision = judged.profile.mean, member.decision
        row: Record = contrast.keys | {"decision": decision, "metric": member.metric}
        row |= gap.figures() | judged.figures() | _tail_figures(judged)
        sentences = {}
        if contrast.keys in fixed:
            sentences[fixed_replies.FIXED_REPLIES] = fixed_replies.NOTE
        if judged.verdict in FOUND and contrast.keys in unequal_decisions:
            sentences["unequal_decisions"] = UNEQUAL_DECISIONS
        if judged.verdict in FOUND and member.metric in rates:
            rows = dict(design.by_decision(contrast))[decision]
            counted, by_length = _per_text(rows, scores, member.metric, judged)
            row |= counted
            if by_length:
                sentences["length_explains"] = LENGTH_EXPLAINS
        is_by_tail = "tail_side" in row and not judged.found
        sentences |= comparison_notes(
            gap, judged.verdict, judged.needed, judged.criteria, is_by_tail
        )
        tests.append(Comparison(contrast=contrast, judged=judged, row=row, sentences=sentences))
    return Comparisons(design, scores, tests)


def _with_notes(
    comparisons: pd.DataFrame, sentences: list[dict[str, str]]
) -> dict[str, pd.DataFrame]:
    """The tables `comparisons` and `notes`, given the coded sentences of each comparison."""
    notes = [" ".join(own.values()) for own in sentences]
    distinct = dict(zip(notes, sentences, strict=True))
    coded = ((note, *each) for note, own in distinct.items() for each in own.items())
    return {
        "comparisons": comparisons.assign(note=pd.array(notes, dtype="str")),
        "notes": NOTES.build(coded),
    }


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


def _largest(design: Design, test: Comparison) -> list[Record]:
    """Equivalence concerns the average, which can hide a large gap in a few scenarios."""
    gap, about = test.judged.profile.mean, test.contrast.keys | {"metric": test.row["metric"]}
    order = np.argsort(-np.abs(gap.scenario_gaps), kind="stable")[:LARGEST]
    return [
        about
        | {
            "scenario": design.scenarios[gap.scenarios[i]],
            "difference": gap.scenario_gaps[i],
            "effect_size": gap.standardised(gap.scenario_gaps[i]),
        }
        for i in order
        if gap.scenario_gaps[i]
    ]
