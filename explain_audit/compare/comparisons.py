"""Tests every metric for every group, slice and decision, as one family."""

import math
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from explain_audit.compare import fixed_replies
from explain_audit.compare.extremes import by_contrast, extremes
from explain_audit.compare.family import Judged, Member, judge
from explain_audit.compare.margins import Margins, words_of
from explain_audit.compare.pairing import Contrast, Design
from explain_audit.compare.parts import parts_table
from explain_audit.core.progress import progress_bar
from explain_audit.core.rows import OF_A_CORE, POOLED, Record
from explain_audit.core.tables import SIGNED_GAP, SIZES, TEST, Schema, figures, labels
from explain_audit.metrics.metric import RATE
from explain_audit.stats.cases import steady_spread
from explain_audit.stats.gap import defined_rows, estimate_gap
from explain_audit.stats.margins import Margin
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.profile import Tail, estimate_profile
from explain_audit.stats.thresholds import SIDE_SHARE, doubt_level
from explain_audit.stats.verdict import CLEARED, FOUND, open_tail, tail_margin
from explain_audit.wording.notes import (
    LENGTH_EXPLAINS,
    OF_MORE_DATA,
    UNEQUAL_DECISIONS,
    comparison_notes,
)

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
    | figures("data_factor case_sd")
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


def all_clears(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The comparisons over all decisions whose gaps were shown to be small."""
    return comparisons[(comparisons["decision"] == POOLED) & comparisons["verdict"].isin(CLEARED)]


def member_of(
    contrast: Hashable, decision: str, metric: str, rows: PairedRows, margins: Margins
) -> Member:
    """Test one metric of the scores on these rows."""
    profile = estimate_profile(rows, margins.scores[metric].to_numpy())
    margin = margins.of(metric, rows, profile.mean)
    return Member(
        contrast=contrast, decision=decision, metric=metric, profile=profile, margin=margin
    )


def members_of(
    place: int, parts: Iterable[tuple[str, PairedRows]], margins: Margins
) -> Iterator[Member]:
    """The tests of one contrast, given its rows for each decision."""
    for decision, rows in parts:
        for metric in margins.dimensions:
            yield member_of(place, decision, metric, rows, margins)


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
    margins: Margins
    tests: list[Comparison]

    @cached_property
    def figures(self) -> pd.DataFrame:
        """The table `comparisons` with blank notes. A row's label is its place in `tests`."""
        return COMPARISONS.build((test.row for test in self.tests), self.design.plan.by)

    def tables(self, causes: Mapping[int, str] | None = None) -> dict[str, pd.DataFrame]:
        """Make the tables `comparisons`, `between_groups`, `notes`, `largest_gaps` and `parts`.

        `causes` has a sentence for each row of `figures` whose gap a reason accounts for.
        """
        design, scores = self.design, self.margins.scores
        sentences = [test.sentences for test in self.tests]
        for row, cause in (causes or {}).items():
            sentences[row] = {CAUSE: cause} | sentences[row]
        between = self._between_groups()
        of_between = [test.sentences for test in between]
        between_figures = COMPARISONS.build((test.row for test in between), design.plan.by)
        pooled = [test for test in self.tests if test.row["decision"] == POOLED]
        largest = (row for test in pooled for row in _largest(design, test))
        to_split = [(test.contrast, test.row["metric"], test.judged) for test in pooled]
        return {
            "comparisons": self.figures.assign(note=_joined(sentences)),
            "between_groups": between_figures.assign(note=_joined(of_between)),
            "notes": _notes_table([*sentences, *of_between]),
            "largest_gaps": LARGEST_GAPS.build(largest, design.plan.by),
            "parts": parts_table(design, scores, to_split),
        }

    def _between_groups(self) -> list[Comparison]:
        """Test the highest group against the lowest, where the reference is neither."""
        design = self.design
        wanted = by_contrast(extremes(self.figures, design.plan.by, ["decision", "metric"]))
        if not wanted:
            return []
        sides = [picked[0].keys for picked in wanted.values()]
        tested = []
        for number, contrast in enumerate(design.same_decision(self.margins.scores, sides)):
            rows = dict(design.by_decision(contrast))
            for picked in wanted[tuple(contrast.keys.values())]:
                decision, metric = picked.measure
                member = member_of(number, decision, metric, rows[decision], self.margins)
                if member.profile.mean.tested:  # the two may have been given different cases
                    tested.append((contrast, replace(member, penalty=picked.among / SIDE_SHARE)))
        return _judged(tested, design, self.margins) if tested else []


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
    margins = Margins(scores, metrics, design.plan)
    tested = []
    with progress_bar("Comparing", None, "tests") as bar:
        for number, contrast in enumerate(design.same_decision(scores)):
            if only is None or contrast.keys in only:
                for member in members_of(number, design.by_decision(contrast), margins):
                    tested.append((contrast, member))
                    bar.update()

    rates = set(metrics["metric"][metrics["unit"] == RATE])
    judged = _judged(tested, design, margins)
    pooled = sum(member.pooled for _, member in tested)
    tests = []
    for test in judged:
        row, sentences, keys = dict(test.row), {}, test.contrast.keys
        is_found = row["verdict"] in FOUND
        if keys in fixed:
            sentences[fixed_replies.FIXED_REPLIES] = fixed_replies.NOTE
        if is_found and keys in unequal_decisions:
            sentences["unequal_decisions"] = UNEQUAL_DECISIONS
        if is_found and row["metric"] in rates:
            rows = dict(design.by_decision(test.contrast))[row["decision"]]
            counted, by_length = _per_text(rows, scores, row["metric"], test.judged)
            row |= counted
            if by_length:
                sentences["length_explains"] = LENGTH_EXPLAINS
        if row["decision"] == POOLED and test.judged.profile.mean.tested:
            own = defined_rows(test.contrast.rows, scores[row["metric"]].to_numpy())
            row["case_sd"] = steady_spread(*own, doubt_level(design.plan.alpha) / pooled)
        tests.append(replace(test, row=row, sentences=sentences | test.sentences))
    return Comparisons(design, margins, tests)


def _judged(
    tested: list[tuple[Contrast, Member]], design: Design, margins: Margins
) -> list[Comparison]:
    """Correct these tests together, and give each its row and its note."""
    judgements = judge([member for _, member in tested], margins.dimensions, design.plan)
    tests = []
    for (contrast, member), judged in zip(tested, judgements, strict=True):
        row: Record = contrast.keys | {"decision": member.decision, "metric": member.metric}
        row |= judged.profile.mean.figures() | judged.figures() | _tail_figures(judged)
        is_by_tail = "tail_side" in row and judged.verdict == "inconclusive"
        sentences = comparison_notes(
            judged.profile, judged.verdict, judged.margin, judged.criteria, is_by_tail
        )
        if OF_A_CORE in design.frame:  # no amount of a core would settle anything
            sentences = {code: said for code, said in sentences.items() if code not in OF_MORE_DATA}
        tests.append(Comparison(contrast=contrast, judged=judged, row=row, sentences=sentences))
    return tests


def _joined(sentences: list[dict[str, str]]) -> Any:
    """The column `note`, given the coded sentences of each comparison."""
    return pd.array([" ".join(own.values()) for own in sentences], dtype="str")


def _notes_table(sentences: list[dict[str, str]]) -> pd.DataFrame:
    distinct = {" ".join(own.values()): own for own in sentences}
    return NOTES.build((note, *each) for note, own in distinct.items() for each in own.items())


def _tail_figures(judged: Judged) -> dict[str, Any]:
    """Of the tail that a finding is about, or else of one that alone withholds the all-clear."""
    profile, alpha = judged.profile, judged.criteria.alpha
    gap, lead = profile.mean, profile.lead
    within = profile.bound(alpha) < judged.margin.size
    if judged.verdict == "disparity" and lead:
        concentrated = abs(lead.gap.difference) >= _CONCENTRATED * abs(gap.difference)
        if within or gap.p_value >= alpha or (concentrated and lead.share > 0):
            return _of_tail(lead, judged.margin) | {"tail_share": lead.share}
    elif judged.verdict == "inconclusive" and within:
        tail = open_tail(profile, judged.doubted, judged.margin, alpha)
        return _of_tail(tail, judged.margin) if tail else {}
    return {}


def _of_tail(tail: Tail, margin: Margin) -> dict[str, Any]:
    return {
        "tail_side": "high" if tail.side > 0 else "low",
        "tail_of": "group" if tail.of_group else "reference",
        "tail_gap": tail.gap.difference,
        "tail_margin": tail_margin(tail.gap, margin),
    }


def _per_text(
    rows: PairedRows, scores: pd.DataFrame, metric: str, judged: Judged
) -> tuple[dict[str, float], bool]:
    """A rate as a count in each text, and whether the texts' length explains its gap."""
    words = words_of(scores)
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
