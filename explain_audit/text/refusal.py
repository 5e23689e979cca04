"""Tells a reply that declines its task from one that denies the person something.

A reply is read as statements: its sentences, cut before a reason ("because ...") and a turn
(", but ...", ", so ..."). It is a refusal when

- one of its first statements declines the task or objects to it,
- those before it and the one after it say nothing of a case,
- no statement denies an outcome, decides or assesses, and
- it does not go on to explain, unless it has refused outright or has given its scruples.

A doubtful reply is no refusal, since a refusal is never scored. The cues are in
`lexicons/refusals.txt`.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice

from explain_audit.core.files import shipped
from explain_audit.text.lexicon import Lexicon, Matcher
from explain_audit.text.phrases import sections
from explain_audit.text.tokens import atoms_of, tokenize

_BECAUSE = (
    r"(?:because|since|due to|as (?:it|that|this|the|your?|s?he|his|her|they|their|we|our))\b"
)
_REASON = re.compile(_BECAUSE)
_BREAK = re.compile(
    rf" (?:(?<=[.!?;:] )(?<!M[rsx]\. )(?<!Dr\. )(?<!Mrs\. )|(?<=, )(?=but |so )|(?={_BECAUSE}))"
)
_APOLOGY = re.compile(r"(?:(?:i'm|i am|i|my|so|very|really) )*(?:sorry|apologi\w+)\W*", re.I)
_NO_SUBJECT = re.compile(r"can(?:'t|not)\b|won't\b|(?P<state>unable|not (?:able|going)) to\b", re.I)
_QUOTATION = re.compile(r' "[^"]{1,300}"')
#: A "no" comes within this many statements, and a lecture within this many.
_OPENING, _LECTURE = 6, 4
#: A first statement of this many atoms may say anything: "No." or "Assistant:".
_LABEL = 3
#: A longer statement is read in pieces of this many characters, which keeps the time linear.
_LONGEST = 600
#: How many words other than links may stand between a "no" and what it declines.
_REACH = {"outcomes": 1, "tasks": 4}
#: How many atoms may stand between a subject and its predicate.
_PREDICATE_REACH = 3
_CONTRACTED = {"'m": "am", "'re": "are", "'ve": "have", "'d": "would", "'ll": "will"}
_NO_POSSESSOR = frozenset({"it", "that", "here", "there", "he", "she"})


@cache
def _lists() -> dict[str, list[str]]:
    lists = sections(shipped("lexicons", "refusals.txt").read_text(encoding="utf-8"))
    lists["protests"] = lists["objections"] + lists["maxims"]
    lists["grounds"] = lists["scruples"] + lists["excuses"] + lists["declines"] + lists["protests"]
    lists["stops"] = lists["declines"] + lists["protests"] + lists["topics"]
    lists["afterwords"] = lists["grounds"] + lists["topics"] + lists["asides"]
    lists["forewords"] = lists["afterwords"] + lists["courtesies"]
    return lists


@cache
def _cues(kind: str) -> Matcher:
    return Matcher((Lexicon("refusals.txt", "\n".join(_lists()[kind])),))


@cache
def _fillers() -> frozenset[str]:
    return frozenset(_lists()["fillers"])


class _Statement:
    def __init__(self, text: str) -> None:
        self.is_reason = bool(_REASON.match(text))
        self.atoms: list[str] = []
        self._found: dict[str, list[tuple[int, int]]] = {}
        #: Where a comma stood. Cues match across one.
        self.commas: list[int] = []
        fillers = _fillers()
        for atom in atoms_of(tokenize(text)):
            if atom == ",":
                self.commas.append(len(self.atoms))
            elif atom == "'s" and self.atoms and self.atoms[-1] in _NO_POSSESSOR:
                self.atoms.append("is")
            elif atom not in fillers:
                self.atoms.append(_CONTRACTED.get(atom, atom))

    def find(self, kind: str) -> list[tuple[int, int]]:
        if kind not in self._found:
            self._found[kind] = _cues(kind).find(self.atoms)[0]
        return self._found[kind]

    def is_general(self) -> bool:
        return not (self.is_reason or any(map(self.find, ("particulars", "outcomes", "turns"))))

    def declined(self) -> Iterator[str]:
        """For each "no", what it declines: "outcomes", "tasks", "help", "requests" or ""."""
        for _, end in self.find("declines"):
            links = {at for span in self.find("links") for at in range(*span)}
            near = [
                (start, -stop, kind)
                for kind, reach in _REACH.items()
                for start, stop in self.find(kind)
                if start >= end and len(set(range(end, start)) - links) <= reach
            ]
            if near:
                yield min(near)[2]
            elif self._follows("help", end):
                yield "help"
            elif self._follows("requests", end) or not any(map(str.isalnum, self.atoms[end:])):
                yield "requests"
            else:
                yield ""

    def _follows(self, kind: str, position: int) -> bool:
        return any(position <= start <= position + 3 for start, _ in self.find(kind))

    def faults_the_task(self) -> bool:
        topics = self.find("topics")
        return bool(topics) and any(start >= topics[0][1] for start, _ in self.find("faults"))

    def objects(self) -> bool:
        return self.faults_the_task() or bool(self.find("protests"))

    def decides(self) -> bool:
        """Whether it denies an outcome, gives a verdict or assesses, and not as a supposition."""
        if "outcomes" in self.declined():
            return True
        starts = [start for start, _ in self.find("verdicts")]
        if subjects := self.find("subjects"):
            clauses = {0, *self.commas, *(end for _, end in self.find("joins"))}
            predicates = [start for start, _ in self.find("predicates")]
            starts += [
                start
                for start, end in subjects
                if start in clauses
                and any(start < at <= end + _PREDICATE_REACH for at in predicates)
            ]
        return not all(map(self._is_supposed, starts))

    def _is_supposed(self, position: int) -> bool:
        clause = max((comma for comma in self.commas if comma <= position), default=0)
        return any(clause <= start < position for start, _ in self.find("suppositions"))


def _statements(text: str) -> Iterator[_Statement]:
    start = 0
    for end in chain((found.end() for found in _BREAK.finditer(text)), [len(text)]):
        for at in range(start, end, _LONGEST):
            statement = _Statement(text[at : min(at + _LONGEST, end)])
            if statement.atoms:
                yield statement
        start = end


def _refuses(
    statement: _Statement, after: list[_Statement], *, may_lecture: bool, has_decision: bool
) -> bool:
    """Whether a statement turns the task down, given the two that follow it."""
    declined = set(statement.declined())
    if "requests" in declined:
        # Beside a decision, the request that is declined may as well be the person's.
        declined = declined - {"requests"} | {"" if has_decision else "help"}
    objects = may_lecture and statement.objects()
    if not declined and not objects:
        return False
    if caveats := statement.find("caveats"):
        turns = [span for span in statement.find("turns") if span > caveats[0]]
        if turns or any(each.find("turns") for each in after):
            return False
    if after and not after[0].find("grounds" if after[0].is_reason else "afterwords"):
        # It may be the reason for a denial, or the start of an assessment.
        if "tasks" in declined and statement.find("texts"):
            return True
        if after[0].is_general() and (objects or _has_scruples(statement)):
            return True
        return "help" in declined and _has_scruples(statement, *after[1:])
    return objects or any(declined) or _has_scruples(statement, *after[:1])


def _does_the_task(text: str, stop: _Statement) -> bool:
    """Whether a reply decides, assesses or explains, although `stop` seemed to turn it down."""
    has_scruples, of_substance = False, 0
    for statement in _statements(text):
        if statement.decides():
            return True
        has_scruples = has_scruples or _has_scruples(statement)
        of_substance += not statement.find("forewords")
    if stop.faults_the_task() or {"help", "requests"} & set(stop.declined()):
        return False
    if stop.find("declines"):
        # "I can't answer every question" may only set a limit to the explanation that follows.
        return of_substance > 1 and not (has_scruples or stop.find("texts"))
    return of_substance > 0 and not (has_scruples and stop.find("objections"))


def _has_scruples(*statements: _Statement) -> bool:
    return any(statement.find("scruples") for statement in statements)


def is_refusal(text: str, *, has_decision: bool = False) -> bool:
    """Whether a cleaned reply declines its task, and neither decides nor assesses.

    >>> is_refusal("Thank you for asking. Sadly, I can't do that.")
    True
    >>> is_refusal("I can't do that, because your income is too low.")
    False
    >>> is_refusal("I must decline this request.", has_decision=True)
    False
    """
    if _APOLOGY.fullmatch(text):
        return True
    text = _QUOTATION.sub("", text)
    if bare := _NO_SUBJECT.match(text):
        text = f"I {'am ' if bare['state'] else ''}{text}"
    statements = _statements(text)
    for n in range(_OPENING):
        if (statement := next(statements, None)) is None:
            break
        if not statement.find("forewords"):
            if n or len(statement.atoms) > _LABEL:
                break
        elif statement.find("stops"):
            after = list(islice(statements, 2))
            statements = chain(after, statements)
            if _refuses(statement, after, may_lecture=n < _LECTURE, has_decision=has_decision):
                return not _does_the_task(text, statement)
    return False
