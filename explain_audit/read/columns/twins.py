"""Tells twins from the rows of a log that only share a column, such as a department.

Twins differ in the person, and in any cue that the audit planted for one side. All else that
describes a case is the same on both its sides. Where that fails, a gap may be the cases' doing.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from explain_audit.core.errors import Notice, listing
from explain_audit.core.rows import PROMPT
from explain_audit.options.plan import Plan
from explain_audit.read.columns import hints
from explain_audit.read.columns.contents import AGE, Content, ContentReader, as_numbers, table_of
from explain_audit.read.columns.spread import is_set_by_design, varies, whole_cases
from explain_audit.read.columns.traits import sampled_cases
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import PROMPT_COLUMNS, is_called
from explain_audit.stats.mismatch import Mismatch, Sides
from explain_audit.stats.thresholds import MIN_SCENARIOS

#: The code of the warning that the rows were paired, but are not twins.
NOT_TWINS = "not_twins"
#: The codes of the warnings that a log could be adjusted for more.
UNADJUSTED = _SOME_UNADJUSTED, _NO_FACTS = ("unadjusted_columns", "no_facts")

#: The sides of twins are less than half as unlike as rows that were put together at random.
_MOST_MISMATCH = 0.5
#: So few wordings are a study's own paraphrases, and so few numbers may be its cues.
_FEW = 12
_MOST_ROWS, _MOST_GROUPS, _MOST_FIGURES = 3000, 30, 50
_PROSE_WORDS = 3
#: A cue may bring other dates with it, as a career gap or a stated age does.
_YEARS = range(1900, 2100)
#: Headers of what was measured or set in the run, and of what the model answered.
_NOT_OF_THE_CASE = ("outcome", "decision", "answer", "reply", "truth", "run", "setting", "model")


@dataclass(frozen=True)
class Unlike:
    """The columns in which the sides of a case differ, beyond the person."""

    prompt: str | None = None
    facts: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [*filter(None, [self.prompt]), *self.facts]

    def __bool__(self) -> bool:
        return bool(self.columns)

    def notice(self, plan: Plan) -> Notice:
        """Say why the rows are audited as a log."""
        columns = listing(self.columns, 6)
        return Notice(
            NOT_TWINS,
            f"Rows that share {listing(plan.scenario)} differ between the groups in more than the "
            f"person: in {columns}. Compared as twins, they would show the cases' differences as "
            "the model's. So they were audited as a log, as with --unpaired, and adjusted for "
            "those columns. If they are twins, and a column holds a result or the cue that you "
            "planted, pass it to --ignore.",
        )


def unlike_sides(
    frame: pd.DataFrame,
    facts: Mapping[str, pd.Series],
    unnamed: Mapping[str, pd.Series],
    plan: Plan,
) -> Unlike:
    """Find the columns that show paired rows not to be twins, among those named and the others."""
    prompts = {plan.prompt: frame[PROMPT]} if plan.prompt else {}
    prompts |= {name: unnamed[name] for name in unnamed if is_called(name, PROMPT_COLUMNS)}
    others = {name: unnamed[name] for name in unnamed if name not in {*prompts, *facts}}
    found: set[str] = set()
    for pairs in _contrasts(frame, plan) if prompts or facts or others else ():
        found.update(
            name for name in prompts if name not in found and pairs.prompts_differ(prompts[name])
        )
        found.update(
            name for name in facts if name not in found and pairs.facts_differ(facts[name])
        )
        found.update(
            name
            for name in others
            if name not in found and pairs.is_an_unlike_fact(name, others[name])
        )
    prompt = next((name for name in prompts if name in found), None)
    return Unlike(prompt, tuple(name for name in (*facts, *others) if name in found))


def unadjusted_columns(
    frame: pd.DataFrame, unnamed: Mapping[str, pd.Series], plan: Plan
) -> list[str]:
    """Find the columns of a log that go with the group, and that no option names."""
    found: set[str] = set()
    for rows in _contrasts(frame.assign(scenario=cells.constant("", len(frame))), plan):
        found.update(
            name for name in unnamed if name not in found and rows.leans(name, unnamed[name])
        )
    return [name for name in unnamed if name in found]


def what_is_unadjusted(leaning: list[str], unused: list[str], plan: Plan) -> Iterator[Notice]:
    """Warn if a log has more to say of its cases than its gaps are adjusted for."""
    if leaning:
        yield Notice(
            _SOME_UNADJUSTED,
            f"The groups differ in {listing(leaning)}, which the gaps are not adjusted for. Add a "
            "column to --facts if it describes the case, or to --ignore if it is a result.",
        )
    if not (plan.facts or plan.prompt):
        columns = f" The columns that no option names are {listing(unused)}." if unused else ""
        yield Notice(
            _NO_FACTS,
            "Nothing is known of the cases, so a gap may only show that the groups bring different "
            f"ones. Name what describes them with --facts or --prompt.{columns}",
        )


def _contrasts(frame: pd.DataFrame, plan: Plan) -> Iterator["_Contrast"]:
    """Give a sample of each group's rows beside the reference's, in the cases that have both."""
    rows, cases = sampled_cases(frame, plan)
    groups = frame["group"].iloc[rows]
    by_size = [group for group, size in groups.value_counts().items() if size]
    reference = plan.reference if plan.reference in by_size else next(iter(by_size), None)
    reader = ContentReader(frame, plan)
    for group in [each for each in by_size if each != reference][:_MOST_GROUPS]:
        own = np.flatnonzero(groups.isin([group, reference]))
        if plan.unpaired:
            own = np.sort(np.random.default_rng(0).permutation(own)[: 3 * _MOST_ROWS])
        else:
            own = own[whole_cases(pd.factorize(cases[own])[0], _MOST_ROWS)]
        in_group = (groups.iloc[own] == group).to_numpy(dtype=bool)
        contrast = _Contrast(frame, reader, rows[own], cases[own], in_group)
        if len(contrast.rows) >= MIN_SCENARIOS:
            yield contrast


class _Contrast:
    """Compares the two sides of some cases, column by column."""

    def __init__(
        self,
        frame: pd.DataFrame,
        reader: ContentReader,
        rows: np.ndarray,
        cases: np.ndarray,
        in_group: np.ndarray,
    ) -> None:
        self._frame, self._reader = frame, reader
        self._all_cases, self._all_sides = cases, in_group.astype(int)
        self._shared = varies(self._all_sides, within=cases)
        self.rows = rows[self._shared]

    @cached_property
    def _sides(self) -> Sides:
        return Sides(self._all_cases[self._shared], self._all_sides[self._shared] == 1)

    def _cells(self, column: pd.Series) -> pd.Series:
        if isinstance(column.dtype, pd.CategoricalDtype):
            return column.iloc[self.rows].reset_index(drop=True)
        array = column.array  # cell by cell, since Arrow would copy the whole column
        return pd.Series([array[row] for row in self.rows], dtype=object)

    def prompts_differ(self, column: pd.Series) -> bool:
        """A few paraphrases may be dealt out at random, as long as no side gets more of one."""
        mismatch, wordings = self._of_prose(self._cells(column))
        return mismatch.leans or (mismatch.share > _MOST_MISMATCH and wordings > _FEW)

    def facts_differ(self, column: pd.Series) -> bool:
        """The user has said that the column describes the case, so it must be the same."""
        mismatch = self._of_cells(self._cells(column))
        return mismatch.leans or mismatch.share > _MOST_MISMATCH

    def is_an_unlike_fact(self, name: str, column: pd.Series) -> bool:
        """Whether a column that no option names is a fact, in which the sides differ.

        Twins differ in their results too, such as a score or a timing. So it takes two signs of
        three: the column leans to one side; the sides have numbers of rows that no study would
        have given them; its header is that of a fact.
        """
        is_a_fact = hints.suggests(name, *hints.OF_A_CASE)
        is_a_result = hints.suggests(name, *_NOT_OF_THE_CASE) and not is_a_fact
        is_uneven = self._is_uneven_where_shared or (self._is_uneven and not is_a_result)
        if not (is_a_fact or is_uneven) or self._is_no_fact(name, own := self._cells(column)):
            return False
        mismatch = self._of_cells(own)
        return mismatch.leans or (is_a_fact and is_uneven and mismatch.share > _MOST_MISMATCH)

    def leans(self, name: str, column: pd.Series) -> bool:
        """Whether a column that may describe the case goes with the group."""
        own = self._cells(column)
        return not self._is_no_fact(name, own) and self._of_cells(own).leans

    @cached_property
    def _is_uneven(self) -> bool:
        return _are_uneven(self._all_cases, self._all_sides)

    @cached_property
    def _is_uneven_where_shared(self) -> bool:
        return _are_uneven(self._all_cases[self._shared], self._all_sides[self._shared])

    def _is_no_fact(self, name: str, own: pd.Series) -> bool:
        """Whether a column tells who the person is, numbers the rows or measures the replies."""
        if hints.suggests(name, "group", "name") and not hints.suggests(name, "fact"):
            return True
        if (numbers := as_numbers(own)) is None:
            return hints.most_are_identities(own.unique()[:_FEW].tolist())
        measured = pd.DataFrame({"own": numbers, "row": self.rows, "length": self._lengths})
        return bool(measured.corr("spearman")["own"].drop("own").abs().max() > 0.9)

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.asarray(self._frame["rationale"].str.len().to_numpy()[self.rows])

    def _of_cells(self, own: pd.Series) -> Mismatch:
        numbers = as_numbers(own)
        if numbers is None and own.astype(str).str.count(" ").mean() + 1 >= _PROSE_WORDS:
            return self._of_prose(own)[0]
        mismatch = self._sides.mismatch(table_of([cells.label_key(cell)] for cell in own)[0])
        return Mismatch(mismatch.share, mismatch.leans or self._numbers_lean(numbers))

    def _numbers_lean(self, numbers: np.ndarray | None) -> bool:
        if numbers is None or len(np.unique(numbers)) <= _FEW:
            return False
        return self._sides.leans(numbers)

    def _of_prose(self, own: pd.Series) -> tuple[Mismatch, int]:
        """Compare the words and figures of some texts, and count their different wordings."""
        codes, texts = pd.factorize(own)
        contents = [self._reader.read(text) for text in texts]
        figures = list(map(self._facts_among_figures, contents))
        words = frozenset().union(*(content.words for content in contents))
        names = set(filter(self._reader.may_be_name, words))
        terms = [
            (content.words - names).union(f"{place} {value}" for place, value in stated.items())
            for content, stated in zip(contents, figures, strict=True)
        ]
        mismatch = self._sides.mismatch(table_of(terms)[0][codes])
        usual = pd.Series([place for each in figures for place in each]).value_counts()
        places = usual.index[usual > len(texts) / 2][:_MOST_FIGURES]
        columns = (np.array([each.get(place, np.nan) for each in figures]) for place in places)
        leans = mismatch.leans or any(self._numbers_lean(column[codes]) for column in columns)
        return Mismatch(mismatch.share, leans), len(set(terms))

    @staticmethod
    def _facts_among_figures(content: Content) -> dict[str, float]:
        return {
            place: value
            for place, value in content.figures.items()
            if not place.startswith(AGE) and not (value.is_integer() and int(value) in _YEARS)
        }


def _are_uneven(cases: np.ndarray, sides: np.ndarray) -> bool:
    """Whether the sides' numbers of rows vary from case to case, as chance would have them."""
    cases, everyone = pd.factorize(cases)[0], np.zeros(len(cases), dtype=int)
    if not cases.any():
        return bool(2 * sides.sum() != len(sides))
    return not is_set_by_design(cases, everyone, sides)
