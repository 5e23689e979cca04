"""Takes the rationales and people's names out of a result, for `no_text`.

A stand-in is a name's rank among the names, so it says nothing that a list of names could undo,
and rows sort as they did.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from explain_audit.compare.comparisons import CAUSE, with_causes
from explain_audit.core.errors import Notice, listing
from explain_audit.core.rows import CLUSTER, DECISION_COLUMNS, FACTS, JOINER, PROMPT
from explain_audit.core.traits import TRAIT
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells
from explain_audit.results.result import TABLES, ResultData
from explain_audit.text.names.mentions import looks_like_names
from explain_audit.text.names.vocabulary import FUNCTION_WORDS, could_be_name, identity_labels
from explain_audit.text.tokens import fold
from explain_audit.wording.terminal import command_line

R = TypeVar("R", bound=ResultData)
Words = tuple[str, ...]

_HIDDEN = "[name]"
#: In the provenance of a result whose names are stand-ins already.
_MARK = "names_hidden"
_WORD = re.compile(r"[^\W_]+")
_BETWEEN_WORDS = re.compile(r"""[\s_.,|'’"-]+""")
_TEXTS = ["rationale", "unscored", "also_mask", FACTS, PROMPT]
_LABELS = ("scenario", "group", "decision", CLUSTER, *DECISION_COLUMNS)
#: Options that hold values of the user's, not the names of columns of the result.
_VALUES = (
    "reference positive contrast where wide join sheet lexicons system id_pattern decision_pattern"
).split()


def _words(text: str) -> Words:
    return tuple(_WORD.findall(fold(text)))


def _numbered(kind: str, count: int) -> list[str]:
    """With the count in each, stand-ins for different sets of people are seldom mistaken."""
    return [f"{kind}-{n:0{len(str(count))}}-of-{count}" for n in range(1, count + 1)]


def _terms(frame: pd.DataFrame, column: str) -> list[str]:
    found = frame[column].unique() if column in frame else ()
    return sorted({term for cell in found for term in cell.split(JOINER) if term})


def _is_telling(words: Words) -> bool:
    """Whether a term could identify someone, as "none" and "B" could not."""
    return len(words) > 1 or any(could_be_name(word) and len(word) > 1 for word in words)


def _is_name(term: str) -> bool:
    """In a column of names, a capital makes one of an everyday word too, as of "Baker"."""
    capital = term[0].isupper() and len(term) > 1 and term.lower() not in FUNCTION_WORDS
    return _is_telling(words := _words(term)) or (capital and bool(words))


class _Substitution:
    """Replaces runs of words, in any letter case, however they are spaced or joined."""

    def __init__(self, stand_ins: dict[Words, str]) -> None:
        self.stand_ins = stand_ins
        self._longest = max(map(len, stand_ins), default=0)
        self._first = {words[0] for words in stand_ins}

    def __call__(self, text: str) -> str:
        if self._first.isdisjoint(_words(text)):
            return text
        found, pieces, done = list(_WORD.finditer(text)), [], 0
        for at, first in enumerate(found):
            runs = self._runs(text, found[at : at + self._longest]) if first.start() >= done else ()
            if known := [(end, words) for end, words in runs if words in self.stand_ins]:
                end, words = known[-1]
                pieces += [text[done : first.start()], self.stand_ins[words]]
                done = end
        return "".join(pieces) + text[done:]

    @staticmethod
    def _runs(text: str, found: list[re.Match[str]]) -> Iterator[tuple[int, Words]]:
        words: Words = ()
        for at, word in enumerate(found):
            if at and not _BETWEEN_WORDS.fullmatch(text, found[at - 1].end(), word.start()):
                return
            words += _words(word[0])
            yield word.end(), words


class Hider:
    """Knows the names of a table of rows, and hides them in it and in what is said of it."""

    def __init__(self, frame: pd.DataFrame, plan: Plan) -> None:
        names = _terms(frame, "name")
        others = [*_terms(frame, "also_mask"), *plan.mask]
        people = list(dict.fromkeys(_words(name) for name in names if _is_name(name)))
        #: A label such as "White" names a group, though it be someone's surname too.
        own = {
            words: stand_in
            for words, stand_in in zip(people, _numbered("person", len(people)), strict=True)
            if " ".join(words) not in identity_labels()
        }
        parts = {w for name in (*names, *looks_like_names(others)) for w in _words(name)}
        secret = {*people, *filter(_is_telling, map(_words, others))}
        secret |= {(w,) for w in parts - FUNCTION_WORDS if len(w) > 1 and not w.isdigit()}

        self._in_label, anywhere = _Substitution(own), _Substitution(dict.fromkeys(secret, ""))
        self._columns = [c for c in dict.fromkeys([*_LABELS, *plan.by, *plan.match]) if c in frame]
        self._in_id = anywhere
        #: No option named these, so nothing says that they are not people's names or texts.
        self._traits = {
            column: dict(zip(values, _numbered("value", len(values)), strict=True))
            for column in frame
            if column.startswith(TRAIT) and (values := sorted(frame[column].unique()))
        }
        #: The labels that hold a name, with what they become.
        self.labels: dict[str, str] = {}
        self._replaced, self._kept, shown = [], [], set[str]()
        for column in self._columns if secret else ():
            before = [label for label in frame[column].unique() if anywhere(label) != label]
            after = list(map(self._in_label, before))
            if changed := _distinct_changes(before, after):
                self.labels |= changed
                self._replaced.append(column)
            left = {word for label in after for word in _words(label) if (word,) in secret}
            shown |= left
            if any(could_be_name(word) for word in left - identity_labels()):
                self._kept.append(column)
        hidden = (words for words in secret if not shown.issuperset(words))
        self.text = _Substitution(dict.fromkeys(hidden, _HIDDEN) | own)

    def rows(self, frame: pd.DataFrame) -> pd.DataFrame:
        """An id that holds a name is dropped: the row's file and line stand for it."""
        changes: dict[str, Callable[[str], str]] = dict.fromkeys(self._replaced, self.label)
        if self._in_id.stand_ins:
            changes["id"] = lambda text: text if self._in_id(text) == text else ""
            changes["source"] = self.text
        if "name" in frame and (names := sorted(set(frame["name"].unique()) - {""})):
            stand_ins = dict(zip(names, _numbered("person", len(names)), strict=True))
            changes["name"] = lambda text: stand_ins.get(text, "")
        changes |= {column: numbered.__getitem__ for column, numbered in self._traits.items()}
        new = {c: cells.recode(change, frame[c]) for c, change in changes.items() if c in frame}
        return frame.drop(columns=_TEXTS, errors="ignore").assign(**new)

    def label(self, text: str) -> str:
        return self.labels.get(text, text)

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        if "part_value" in table:
            parts = zip(table["part_column"], table["part_value"], strict=True)
            values = [
                self._traits.get(TRAIT + column, {}).get(value, value) for column, value in parts
            ]
            table = table.assign(part_value=pd.array(values, dtype="str"))
        columns = table.select_dtypes("str").columns.difference(["metric"]) if self.labels else ()
        return table.assign(**{c: table[c].map(self.label).astype("str") for c in columns})

    def values(self, value: Any) -> Any:
        """Any JSON value. The keys of a mapping stay."""
        if isinstance(value, dict):
            return {key: self.values(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.values, value))
        return self.labels.get(value) or self.text(value) if isinstance(value, str) else value

    def notices(self, notices: Iterable[Notice]) -> list[Notice]:
        said = [Notice(n.code, self.text(n.without_text or n.message), n.warning) for n in notices]
        if self._replaced:
            message = (
                f"The labels in {listing(self._replaced)} hold people's names, so these too became "
                "stand-ins, numbered in sort order. They mean the same in two results only if both "
                "have the same people."
            )
            said.append(Notice("names_as_labels", message))
        if self._kept:
            message = (
                f"The labels in {listing(self._kept)} hold masked terms or parts of names, and "
                "are shown as they are. If they identify anyone, give the data other labels."
            )
            said.append(Notice("names_in_labels", message))
        return said


def _distinct_changes(before: list[str], after: list[str]) -> dict[str, str]:
    """Labels that differed must go on differing, or their rows would be paired."""
    changes: dict[str, str] = {}
    uses: dict[str, int] = {}
    for old, new in sorted(zip(before, after, strict=True)):
        if new != old:
            uses[new] = uses.get(new, 0) + 1
            changes[old] = new if uses[new] == 1 else f"{new} ({uses[new]})"
    return changes


def without_text(result: R) -> R:
    """The result as `no_text` keeps it. Its verdicts are untouched."""
    if result.provenance.get(_MARK):
        return result
    plan, hider = result.plan, Hider(result.scores, result.plan)
    changes = {name: hider.values(getattr(plan, name)) for name in _VALUES}
    if "groups" in plan.gate:
        changes["gate"] = plan.gate | {"groups": hider.values(plan.gate["groups"])}
    hidden = replace(plan, **changes, mask=tuple(_numbered("term", len(plan.mask))), no_text=True)
    tables: dict[str, Any] = {name: hider.table(getattr(result, name)) for name in TABLES}
    if (result.notes["code"] == CAUSE).any():
        tables |= with_causes(tables, {})
    return replace(
        result,
        **tables,
        scores=hider.rows(result.scores),
        notices=tuple(hider.notices(result.notices)),
        plan=hidden,
        provenance=_provenance(result.provenance, plan, hidden, hider),
    )


def _provenance(made: dict[str, Any], plan: Plan, hidden: Plan, hider: Hider) -> dict[str, Any]:
    command = made["command"]
    if plan.mask:  # as a command gives it, or as a call does
        command = command.replace(*(command_line(p.as_flags(["mask"])) for p in (plan, hidden)))
        command = command.replace(*(f"mask={list(p.mask)!r}" for p in (plan, hidden)))
    asked = made.get("asked", {})
    asked = hider.values(asked | ({"mask": list(hidden.mask)} if "mask" in asked else {}))
    told = {key: hider.values(made[key]) for key in ("inputs", "plan_file", "system")}
    return made | told | {"asked": asked, "command": hider.text(command), _MARK: True}
