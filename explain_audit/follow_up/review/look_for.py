"""Says in plain words what a reviewer should look for in a pair."""

from collections.abc import Callable
from functools import cached_property

from explain_audit.analyses.flips.wording import sides_of
from explain_audit.analyses.reasons.wording import cited, does
from explain_audit.follow_up.review.subjects import Subject
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.results.reviewed.identity import direction_of
from explain_audit.wording.figures import Row, clip
from explain_audit.wording.gaps import measures
from explain_audit.wording.topics import topic_of

#: About so many words say what to look for.
WORDS_OF_A_QUESTION = 20

#: What explanations of each status are.
_STATUSES = {
    "truncated": "are cut off",
    "empty": "are empty",
    "error": "end in an error",
    "refused": "are refusals",
    "not_english": "are not in English",
    "unparsed": "cannot be taken apart",
}


class Teller:
    """Words the findings of one result."""

    def __init__(self, result: ResultData) -> None:
        self._result, self._measures = result, measures(result.metrics)

    @cached_property
    def _naming(self) -> Naming:
        return Naming(self._result)

    def openly(self, subject: Subject) -> str:
        """Name the groups, and the way in which their explanations differ."""
        row, naming = subject.row, self._naming
        if not subject.is_a_finding:
            return self._of_no_finding(subject)
        sides = {"group": naming.group(row), "reference": naming.reference(row)}
        if subject.source == "flips":
            return _of_a_flip(cited(row["fact"]), sides[sides_of(row)[0]])
        deed = self.deed(subject.source, row, direction_of(row))
        than = f"than those for {sides['reference']}"
        return f"Explanations for {sides['group']} {deed} {than}{self._of_its_metric(subject)}."

    def blindly(self, subject: Subject, blind: Callable[[str], str]) -> str:
        """Tell of the side that has more, whichever it is. The direction would tell the sides."""
        if not subject.is_a_finding:
            return self._of_no_finding(subject)
        if subject.source == "flips":
            return _of_a_flip(cited(blind(subject.row["fact"])), "one group")
        deed = self.deed(subject.source, subject.row, 1)
        deed = blind(deed) if subject.is_content else deed
        return f"Explanations for one group {deed}{self._of_its_metric(subject)}."

    def _of_its_metric(self, subject: Subject) -> str:
        return self.measured_as(subject.name) if subject.is_of_a_metric else ""

    def measured_as(self, metric: str) -> str:
        """Name a metric in brackets, if its topic has several."""
        measure = self._measures[metric]
        alike = [each for each in self._measures.values() if topic_of(each) == topic_of(measure)]
        return f" ({measure.name})" if len(alike) > 1 else ""

    def deed(self, source: str, row: Row, direction: int) -> str:
        """Complete "Explanations for the group" for a row of a table. "Than" can follow it."""
        way = "more" if direction > 0 else "less"
        if source == "reasons":
            return does({**row, "difference": direction})
        if source == "rate_gaps":
            return f"{_STATUSES.get(row['value'], 'lack a decision')} {way} often"
        if source == "unscored_gaps":
            return f"have {way} text outside the part that was scored"
        return topic_of(self._measures[row["metric"]]).does(direction)

    def _of_no_finding(self, subject: Subject) -> str:
        if not subject.finding:
            return f"Answer for each text: {clip(self._result.plan.questions[subject.name], 300)}"
        name = self._measures[subject.name].name
        return f"No gap in {name} was found overall, but this pair differs most in it."


def _of_a_flip(fact: str, whom: str) -> str:
    return f"Where the decisions differ, {fact} is held against {whom} more."
