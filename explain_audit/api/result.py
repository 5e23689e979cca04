"""The public result: its data, with the ways to read and save it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import pandas as pd

from explain_audit import report
from explain_audit.checks import stored_outcome
from explain_audit.checks.outcome import GateOutcome
from explain_audit.core.files import StrPath, legible
from explain_audit.follow_up.review.reviewed import Reviews, reviews_of
from explain_audit.results import storage
from explain_audit.results.inputs import refuse_to_overwrite_sources, reviews_to_keep, saved_files
from explain_audit.results.result import ResultData


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(ResultData):
    """What an audit found. A table is empty if its analysis did not run.

    Attributes
    ----------
    verdict : str
        `pass`, `disparity` or `open`: what `gate` gives as exit 0, 1 or 3 under the stored rules.
    checks : DataFrame
        One row per check, with its outcome and what would lift it. The verdict follows from it.
    comparisons : DataFrame
        One row per slice, group, decision and metric, with its verdict. For a log (`unpaired`) the
        gaps are adjusted, beside `overlap` and `robustness_value`, and a verdict is "differs",
        "not seen" or "not comparable".
    between_groups, between_rates : DataFrame
        The tests of `comparisons` and `rate_gaps`, for the highest group against the lowest where
        the reference is neither.
    notes : DataFrame
        The sentences of each distinct `note` of the comparisons, with their stable codes.
    scores : DataFrame
        One row per input row, in order, with its status, outcome and metrics.
    accounting : DataFrame
        Rows per group and outcome. They sum to the input.
    word_accounting : DataFrame
        Words per group that were scored, and that were set aside for each cause.
    unscored_gaps : DataFrame
        Tests of a gap in the visible words that were not scored.
    metrics : DataFrame
        Each compared metric's label, unit, definition and limit.
    rate_gaps : DataFrame
        Tests of how often each group gets each decision, refusal, error and cut-off text, and
        lacks a row.
    largest_gaps : DataFrame
        The scenarios with the largest gaps on each metric.
    parts : DataFrame
        Tests of whether a gap varies with the decision or with another column.
    decisions : DataFrame
        Decision rates, flips, error rates and the FairStress metrics.
    decision_tests : DataFrame
        Tests of the FairStress metrics and of the leans in option probabilities, scenario by
        scenario. A lean's means are log-odds, and its rates are the mean probabilities.
    decided_pairs : DataFrame
        Where only the decisions were audited, each group's pairs and scenarios.
    reasons : DataFrame
        Claims, concerns, topics, figures and fields that differ between the groups, strongest
        first. A finding is a row of `kind` "substance" with a `q_value` under alpha, and the rows
        of one pattern share a code in `finding`.
    flips : DataFrame
        Where the decision changed with the person, what the two explanations made of the same
        facts. A finding is a row with a `q_value` under alpha: a fact that weighs against one side.
    words, themes, probe, noise_floor, eft, within_scenario : DataFrame
        The analyses beyond the fixed metrics.
    self_check : DataFrame
        False alarms and power on these rows.
    reviews : Reviews or None
        What reviewers concluded: `findings` counts each verdict for each finding, `total` counts
        them in all, and `notes` has their remarks. It is None until a filled queue is read back.
    notices : tuple of Notice
        Warnings, and the choices that were made for the user.
    plan : Plan
        The options, as they were used.
    provenance : dict
        Inputs, versions and the command that repeats the run.
    """

    @cached_property
    def _outcome(self) -> GateOutcome:
        return stored_outcome(self)

    @property
    def verdict(self) -> str:
        return self._outcome.verdict

    @property
    def checks(self) -> pd.DataFrame:
        return self._outcome.table()

    @cached_property
    def reviews(self) -> Reviews | None:
        return reviews_of(self)

    def with_reviews_in(self, path: StrPath) -> Self:
        """This result with the reviews that are kept in a folder, as `save` would store it."""
        kept = reviews_to_keep(path, no_text=self.plan.no_text)
        log = self.review_log.joined(kept.entries)
        return self if log == self.review_log else replace(self, review_log=log)

    def summary(self) -> str:
        """The findings as plain text."""
        return report.terminal(self, self._outcome)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return report.notebook(self, self._outcome)

    def save(self, path: StrPath) -> Path:
        """Write the result and its reports into a folder, replacing all of them or none.

        Reviews that the folder already has are kept, and count wherever they still apply.
        """
        refuse_to_overwrite_sources(saved_files(path), self)
        whole = self.with_reviews_in(path)
        documents = partial(report.documents, outcome=whole._outcome)
        storage.save(whole, path, whole.verdict, whole.checks, documents)
        # Its advice names this folder from now on. The folder is no part of what was found.
        object.__setattr__(self, "folder", legible(str(Path(path))))
        return Path(path)


def load(path: StrPath) -> Result:
    """Open a saved result, given its folder or its `result.json`."""
    return Result(**vars(storage.read_result(path)))
