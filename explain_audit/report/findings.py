"""What an audit of explanations found, in the form that every output shares."""

from functools import cached_property

import pandas as pd

from explain_audit.checks.outcome import GateOutcome
from explain_audit.core.tables import among
from explain_audit.follow_up.arms import ArmComparison
from explain_audit.report.compared_arms import arms_of
from explain_audit.report.lines import Line
from explain_audit.report.notices import Notices
from explain_audit.report.of_content import ContentLines
from explain_audit.report.of_metrics import MetricLines
from explain_audit.report.patterns import Finding, Pattern, patterns_of
from explain_audit.report.standing import Standing
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import FEW

#: Where the contrasts are few, each that has no finding shows this many of its gaps.
_NEAREST = 4


class Findings(Standing):
    def __init__(self, result: ResultData, outcome: GateOutcome) -> None:
        super().__init__(result, outcome)
        self.notices, self.of_metrics = Notices(result), MetricLines(self)

    @cached_property
    def arms(self) -> ArmComparison | None:
        """The comparison of the fixes, if the result has a baseline and another arm."""
        return arms_of(self.result)

    @cached_property
    def patterns(self) -> list[Pattern]:
        """Every finding, under its pattern, in the order in which they are told."""
        found = [*self.of_metrics.findings(), *ContentLines(self).findings()]
        return patterns_of(found, self.naming)

    @cached_property
    def all(self) -> list[Finding]:
        return [finding for pattern in self.patterns for finding in pattern]

    @cached_property
    def nearest(self) -> list[Line]:
        """For each contrast without a finding of its own, the gaps nearest to their margins."""
        rows = [each.row for each in self.all if each.source]
        found = pd.DataFrame(rows, columns=self.keys)
        quiet = self.contrasts[~among(self.contrasts, found, self.keys)]
        return self.of_metrics.nearest(quiet, _NEAREST if len(self.contrasts) <= FEW else 1)
