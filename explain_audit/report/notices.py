"""A result's notices, sorted by where a reader should meet them."""

from collections.abc import Callable, Container

from explain_audit.core.errors import Notice
from explain_audit.results.anonymous.notices import restated
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import clip, shortened

#: Where the notices stand in full.
_IN_COUNTS = "the report's Counts"
#: The warnings that are findings in their own right.
_UNEQUAL = ("decision_gap", "status_gap", "unscored_gap", "cut_off", "fixed_replies")
#: What to do about comparisons that stay open. The next steps tell it.
_ADVICE = "use_scope"
_OF_ANALYSES = ("discover_", "check_")
_JUDGE = "judge"
_SHOWN_ELSEWHERE = (*_OF_ANALYSES, "no_decision", *_UNEQUAL, _ADVICE, _JUDGE)


class Notices:
    def __init__(self, result: ResultData) -> None:
        self._all = result.notices
        if result.plan.no_text:
            self._all = tuple(restated(result.notices))
        #: Gaps in decisions and refusals, and cut-off texts, which pairing would otherwise hide.
        self.unequal = self._messages(lambda n: n.code in _UNEQUAL)
        self.warnings = self._messages(lambda n: n.warning and n.code not in (*_UNEQUAL, _ADVICE))
        self.of_the_judge = self._messages(lambda n: n.code == _JUDGE)
        self.of_analyses = self._messages(lambda n: n.code.startswith(_OF_ANALYSES))
        self.choices = self._messages(
            lambda n: not (n.warning or n.code.startswith(_SHOWN_ELSEWHERE))
        )

    def unequal_but_for(self, codes: Container[str]) -> list[str]:
        """The warnings of `unequal`, less those that checks with these codes tell in full."""
        return self._messages(lambda n: n.code in _UNEQUAL and n.code not in codes)

    def first_warnings(self, limit: int) -> list[str]:
        return shortened(self.warnings, limit, _IN_COUNTS)

    def first_choices(self, limit: int) -> list[str]:
        return shortened(self.choices, limit, _IN_COUNTS)

    def _messages(self, wanted: Callable[[Notice], bool]) -> list[str]:
        return list(dict.fromkeys(clip(n.message, 900) for n in self._all if wanted(n)))
