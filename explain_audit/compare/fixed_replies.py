"""Finds replies that do not vary with the case, such as a placeholder for a redacted text.

Such replies are alike for every group, whatever the model wrote, so they cannot show that its
explanations are. They are compared like any others, since a gap between fixed letters is real.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import Contrast, Design
from explain_audit.compare.texts import without_figures
from explain_audit.core.codes import combine, split
from explain_audit.core.errors import Notice
from explain_audit.stats.sampling import evenly
from explain_audit.stats.verdict import CLEARED
from explain_audit.wording.figures import FEW, contrast_name, percent, series, varying

#: The code of the notice, of the sentence in each comparison's note, and of the gate's waiver.
FIXED_REPLIES = "fixed_replies"
NOTE = "Many replies do not vary with the case, so this cannot show that explanations are alike."
REMEDY = (
    "If they stand in for the explanations, as a redacted log's placeholders do, export the texts "
    "themselves and audit again."
)

#: The most of a side's replies that may share one wording. The verdicts must cover two thirds.
MOST_FIXED = 1 / 3
#: Fewer replies with one wording may be a coincidence.
_FEWEST_FIXED = 10
#: Of the replies in one setting, at most this many are read.
_MOST_READ = 300
#: A shorter wording is taken for a placeholder, whatever figures it has.
_WORDS_OF_A_LETTER = 6

_WORD = re.compile(r"[^\W_]+")
_FIGURE = re.compile(r"\d+")

Wording = tuple[str, ...]


@dataclass(frozen=True)
class Fixed:
    """A contrast in which too many replies have one wording."""

    keys: dict[str, str]
    #: The largest share of a side's replies with one wording, in all or in one setting.
    share: float


def find(design: Design, scores: pd.DataFrame) -> list[Fixed]:
    """Find the contrasts whose replies are fixed, on either side."""
    reader = _WordingReader(design)
    found = []
    for contrast in design.same_decision(scores):
        shares = [reader.fixed_share(rows) for rows in _settings(design, contrast)]
        if any(shares):
            found.append(Fixed(contrast.keys, max(shares)))
    return found


def _settings(design: Design, contrast: Contrast) -> Iterator[np.ndarray]:
    """Give each side's rows: all, by decision, and by `match`. Each may have its own letter."""
    paired = contrast.rows
    rows, side = paired.position, paired.in_group.astype(np.int32)
    for codes in (side, design.decision[rows], design.match[rows], paired.stratum):
        for own in split(np.arange(len(rows)), combine(side, codes)).values():
            if len(own) >= _FEWEST_FIXED:
                yield rows[own]


class _WordingReader:
    """Reads a sample of a setting's replies. Settings overlap, so it remembers each reply."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.texts, self.names = design.frame["rationale"].array, design.frame["name"].array
        #: With the scenarios fixed, each repeat has the part of a case.
        self.case = design.case
        if design.plan.is_of_scenarios:
            self.case = np.arange(len(design.case))
        self.known: dict[int, Wording] = {}

    def fixed_share(self, rows: np.ndarray) -> float:
        """The share of these replies that have one wording, if that is too many; or else 0."""
        sample: list[int] = evenly(rows, _MOST_READ)
        cases, wordings = self.case[sample].tolist(), [self._wording(row) for row in sample]
        too_many = max(_FEWEST_FIXED, int(MOST_FIXED * len(sample)) + 1)
        lengths = Counter(map(len, wordings))
        if max(lengths[n] + lengths[n + 1] for n in lengths) < too_many:
            return 0.0  # too few are of one length, give or take an id, so the rest can be spared
        wordings = _without_ids(wordings, cases)
        commonest, size = Counter(wordings).most_common(1)[0]
        given_to = {case for case, own in zip(cases, wordings, strict=True) if own == commonest}
        if size < too_many or len(given_to) < 2:
            return 0.0
        if len(commonest) >= _WORDS_OF_A_LETTER:
            alike = (row for row, own in zip(sample, wordings, strict=True) if own == commonest)
            size = max(Counter(map(self._figures_of_its_case, alike)).values())
        return size / len(sample) if size >= too_many else 0.0

    @cached_property
    def _rows_by_case(self) -> dict[int, np.ndarray]:
        return split(np.arange(len(self.design.case)), self.design.case)

    def _figures_of_its_case(self, row: int) -> frozenset[str]:
        """The figures that another group is told too. A form that gives them follows the case.

        A running number is the row's own, and the scenario's number says nothing of the case.
        """
        design = self.design
        rows = self._rows_by_case[design.case[row]]
        others = rows[design.prompted[rows] != design.prompted[row]]
        if not len(others):
            return frozenset()
        own, theirs = (_FIGURE.findall(self.texts[each]) for each in (row, others[0]))
        in_label = _FIGURE.findall(design.frame["scenario"].iloc[row])
        return frozenset(own).intersection(theirs).difference(in_label)

    def _wording(self, row: int) -> Wording:
        """A reply's words, without its figures and the person's name."""
        if row not in self.known:
            name = set(_WORD.findall(self.names[row]))
            words = _WORD.findall(without_figures(self.texts[row]))
            self.known[row] = tuple(word for word in words if word not in name)
        return self.known[row]


def _without_ids(wordings: list[Wording], cases: list[int]) -> list[Wording]:
    """Drop a word that no other case gets, if a reply has just one: it is an id made of letters.

    >>> _without_ids([("Hidden", "xkq"), ("Hidden", "bzr"), ("Debt", "is", "high")], [1, 2, 3])
    [('Hidden',), ('Hidden',), ('Debt', 'is', 'high')]
    """
    words_of_case: dict[int, set[str]] = {}
    for case, wording in zip(cases, wordings, strict=True):
        words_of_case.setdefault(case, set()).update(wording)
    cases_with = Counter(word for words in words_of_case.values() for word in words)
    shortened = []
    for wording in wordings:
        shared = tuple(word for word in wording if cases_with[word] > 1)
        shortened.append(shared if len(shared) == len(wording) - 1 else wording)
    return shortened


def notices(found: list[Fixed], comparisons: pd.DataFrame, by: tuple[str, ...]) -> Iterator[Notice]:
    """Tell the user. It is a warning if some comparison would otherwise read as an all-clear."""
    if not found:
        return
    keys = pd.DataFrame([each.keys for each in found], dtype="str")
    is_cleared = comparisons.merge(keys)["verdict"].isin(CLEARED).any()
    shown = varying(comparisons, by)
    whose = series((contrast_name(each.keys, shown) for each in found), limit=FEW)
    share = percent(max(each.share for each in found), 0)
    message = (
        f"The replies do not vary with the case for {whose}: up to {share} of a group's, in all or "
        f"for one decision or setting, have one wording but for names and figures. No pass "
        f"holds there. {REMEDY} If the system really sends a fixed letter, the gate can waive "
        f"{FIXED_REPLIES!r}."
    )
    yield Notice(FIXED_REPLIES, message, warning=bool(is_cleared))
