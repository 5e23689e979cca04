"""The findings, gathered so that one pattern across models and groups is told once."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from explain_audit.core.collected import BASELINE
from explain_audit.follow_up.arms.layout import ARM
from explain_audit.report.lines import Line
from explain_audit.results.naming import Naming
from explain_audit.wording.figures import Row, as_sentence
from explain_audit.wording.topics import Rank

#: Among claims and matters of style, an adverse gap counts this many times another.
_ADVERSE = 2
#: A gap of more margins than this is not told sooner for it.
_LARGE = 1_000


@dataclass(frozen=True, kw_only=True)
class Finding(Line):
    """A gap that is beyond chance and may matter, for one contrast."""

    #: Its sentence without the place, and without a full stop.
    statement: str
    #: What the group's explanations do, if "than" can follow; and under which condition.
    does: str = ""
    condition: str = ""
    #: A word or two on what it is about.
    topic: str
    rank: Rank
    #: The findings of one pattern share this.
    pattern: Hashable
    #: Its size in margins, and whether it is the group that gets less or is doubted more.
    weight: float
    is_adverse: bool
    #: The code by which it can be accepted, if it has one.
    code: str = ""

    @property
    def gist(self) -> tuple[str, ...]:
        """Findings that share this say the same of different people, or of different models."""
        return (self.does, self.row["reference"]) if self.does else (self.statement,)


def statement(who: str, does: str, reference: str, condition: str = "") -> str:
    """
    >>> statement("women", "are shorter", "men", "in some texts")
    'Explanations for women are shorter than those for men, in some texts'
    """
    comparison = f"Explanations for {who} {does} than those for {reference}"
    return f"{comparison}, {condition}" if condition else comparison


def in_its_place(said: str, row: Row, naming: Naming) -> str:
    """Make a sentence of a statement, with the model or slice that it holds for."""
    place = naming.place(row)
    return as_sentence(f"{said} ({place})" if place else said)


def weight_of(gap: float, margin: float) -> float:
    """Size a gap in margins. Any gap is large where there is no margin."""
    margins = abs(gap) / margin if margin > 0 else _LARGE
    return min(margins, _LARGE) if math.isfinite(gap) else 0


def least_gap(row: Row) -> float:
    """The end of a row's interval that is nearer to no gap, so that a sure gap weighs more."""
    return float(min(row["ci_low"], row["ci_high"], key=abs))


@dataclass(frozen=True, eq=False)
class Pattern:
    """Findings that say much the same, with the leading one first."""

    findings: list[Finding]
    #: Who gets what less or more, and in how many models.
    sentence: str

    @property
    def lead(self) -> Finding:
        return self.findings[0]

    def first_like(self, finding: Finding) -> int:
        """The place of the first finding that says the same as this one, under its condition."""
        return self._firsts[finding.gist, finding.condition]

    @cached_property
    def _firsts(self) -> dict[Hashable, int]:
        numbered = reversed(list(enumerate(self.findings)))
        return {(each.gist, each.condition): number for number, each in numbered}

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)


def patterns_of(found: Iterable[Finding], naming: Naming) -> list[Pattern]:
    """Substance comes before style. The first is a disparity, if any of its kind is one."""
    gathered: dict[Hashable, list[Finding]] = {}
    for finding in sorted(found, key=_precedence):
        gathered.setdefault(finding.pattern, []).append(finding)
    patterns = [_pattern(own, naming) for own in gathered.values()]
    patterns.sort(key=lambda each: (_kind(each.lead), each.lead.rank))
    for number, pattern in enumerate(patterns):
        if pattern.lead.verdict == "disparity" and _kind(pattern.lead) == _kind(patterns[0].lead):
            return [patterns.pop(number), *patterns]
    return patterns


def first_in_turn(patterns: Sequence[Pattern], most: int) -> list[int]:
    """Share out room for so many findings among the patterns, and give the number for each."""
    shown = [0] * len(patterns)
    places = sorted((turn, n) for n, each in enumerate(patterns) for turn in range(len(each)))
    for _, number in places[:most]:
        shown[number] += 1
    return shown


def _precedence(finding: Finding) -> tuple[int, bool, float]:
    """A fact that is withheld, or a doubt that is raised, comes before any that is added."""
    is_behind = finding.rank <= Rank.POINTED and not finding.is_adverse
    return finding.rank, is_behind, -finding.weight * (_ADVERSE if finding.is_adverse else 1)


def _kind(finding: Finding) -> tuple[bool, bool, bool]:
    """What blocks comes first; then what the team runs today, before its fixes; then substance."""
    return not _blocks(finding), _is_of_a_fix(finding), not finding.rank.is_substance


def _is_of_a_fix(finding: Finding) -> bool:
    return bool(finding.row.get(ARM, BASELINE) != BASELINE)


def _blocks(finding: Finding) -> bool:
    return finding.verdict in ("disparity", "open")


def _pattern(findings: list[Finding], naming: Naming) -> Pattern:
    """The sentence names only those of whom it is true. The others are related findings."""
    findings = sorted(findings, key=lambda each: (_kind(each), each.verdict != "disparity"))
    lead = findings[0]
    told = [each for each in findings if each.gist == lead.gist]
    if lead.does:
        groups, references = naming.both_sides([each.row for each in told])
        conditions = {each.condition for each in told}
        condition = "" if "" in conditions else "in part of the data"
        condition = lead.condition if len(conditions) == 1 else condition
        said = statement(groups, lead.does, references, condition)
    else:
        said = lead.statement
    places = naming.among_places(each.row for each in told)
    return Pattern(findings, as_sentence(f"{said}, {places}" if places else said))
