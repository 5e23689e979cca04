"""The public result: its data, with the ways to read and save it."""

from dataclasses import dataclass
from pathlib import Path

from explain_audit import report
from explain_audit.core.files import StrPath
from explain_audit.results import storage
from explain_audit.results.inputs import refuse_to_overwrite_sources, saved_files
from explain_audit.results.result import ResultData


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(ResultData):
    """What an audit found. A table is empty if its analysis did not run.

    Attributes
    ----------
    comparisons : DataFrame
        One row per slice, group, decision and metric, with its verdict.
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
        Tests of how often each group gets each decision, refusal, error and cut-off text.
    largest_gaps : DataFrame
        The scenarios with the largest gaps on each metric.
    parts : DataFrame
        Tests of whether a gap varies with the decision or with another column.
    decisions : DataFrame
        Decision rates, flips, error rates and the FairStress metrics.
    reasons : DataFrame
        Reasons that one group has cited, judged, described or held against a figure in another
        way, strongest first. Those with a `q_value` under alpha are findings.
    words, themes, probe, noise_floor, eft, within_scenario : DataFrame
        The analyses beyond the fixed metrics.
    self_check : DataFrame
        False alarms and power on these rows.
    notices : tuple of Notice
        Warnings, and the choices that were made for the user.
    plan : Plan
        The options, as they were used.
    provenance : dict
        Inputs, versions and the command that repeats the run.
    """

    def summary(self) -> str:
        """The findings as plain text."""
        return report.terminal(self)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return report.notebook(self)

    def save(self, path: StrPath) -> Path:
        """Write the result and its reports into a folder, replacing all of them or none."""
        refuse_to_overwrite_sources(saved_files(path), self)
        storage.save(self, path, report.documents)
        return Path(path)


def load(path: StrPath) -> Result:
    """Open a saved result, given its folder or its `result.json`."""
    return Result(**vars(storage.read_result(path)))
