"""Where a reply gives its decision: in a field, on an answer line, or as a pattern finds it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from explain_audit.core.errors import InputError
from explain_audit.core.words import DECISION, EXPLANATION, LABEL, OTHER_PROSE, SYNTAX, WORD, Piece
from explain_audit.read.raw.cells import decision_key
from explain_audit.read.replies import keys
from explain_audit.read.replies.json_fields import ITEM
from explain_audit.read.replies.keys import ANSWER_LABELS, RATIONALE_KEYS, as_pattern, key_of
from explain_audit.text.markers import is_placeholder

_LONGEST_DECISION, _MOST_WORDS = 60, 4
_KEY_RANKS, _LABEL_RANKS = keys.ranks(keys.DECISION_KEYS), keys.ranks(ANSWER_LABELS)
_SURE = keys.ranks(keys.SURE_LABELS)
_VALUE_WORD = r"(?:(?:Dr|Mrs?|Ms|Mx)\.|\w(?:[\w'’/-]|(?<=\d)[.,](?=\d)){0,40}+%?)"
_VALUE = rf"(?P<value>-?{_VALUE_WORD}(?:[ ](?!because|since){_VALUE_WORD}){{0,3}})"
_ANSWER_LINE = re.compile(
    rf"""(?: ^[ \t>#*_-]{{0,12}} (?:\d[.)][ ][*_]{{0,2}})? | (?<=[.!?])[ ][*_]{{0,2}} )
    (?: my[ ] | (?P<qualifier>(?:(?:so|thus|therefore),?[ ])?[a-z]{{3,12}}[ ]) )??
    (?P<label>{as_pattern(ANSWER_LABELS)}) [*_ ]{{0,3}}
    (?: [:：] | (?P<loosely> (?<=[ ])[-–—][ ] | (?<=answer[ ])is[ :] | (?<![ ])\r?\n ) )
    (?:[\s*_"“'‘`\[($✅❌✔✖]|\\[(\[]|\\(?:text|math)(?:bf)?\{{){{0,12}} {_VALUE}
    (?:[*_"”'’`\])$}}]|\\[)\]]){{0,4}}
    (?:[ ]\((?P<aside>[^()\n]{{0,80}})\)[*_]{{0,2}})?
    (?: [ \t\r]*+$ | [.,;:!][*_"”]{{0,2}}(?!\d) | [ ]?[—–] | [ ]-[ ]
      | (?=[ ](?:because|since)\b) )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_LABEL_ENDS = {label.rpartition("_")[2] for label in ANSWER_LABELS}
_BOXED = re.compile(
    rf"""(?: [#*_ ]{{0,6}} (?:\b(?:the|my)[ ])? \b(?:{as_pattern(ANSWER_LABELS)}) (?:[ ]is)?
        [*_:\s]{{0,8}} )?
    (?:\${{1,2}}|\\[(\[])? \s{{0,4}} \\boxed\{{ (?:\\(?:text|math)\w{{0,2}}\{{)? [ (]{{0,2}}
    (?P<value>[^{{}}\n]{{1,{_LONGEST_DECISION}}}?) [ )]{{0,2}} \}}{{1,2}}
    (?:\s{{0,4}}(?:\${{1,2}}|\\[)\]]))? \.?""",
    re.IGNORECASE | re.VERBOSE,
)
_HEADING = re.compile(
    r"^[#*_ \t-]{0,8}(?P<label>[^\W\d_]+(?:[ _][^\W\d_]+){0,2})[*_ ]{0,3}:[*_]{0,2}", re.MULTILINE
)


@dataclass(frozen=True)
class Answer:
    """A reply's pieces, with those that state its decision marked."""

    pieces: list[Piece]
    #: "" if there is none to be sure of.
    decision: str = ""
    #: "json", "answer" or nothing.
    form: str = ""
    #: Whether it stood under a name that only a decision has.
    is_sure: bool = False


#: Whether a value, under a name that is sure or not, may be taken for the decision.
Test = Callable[[str, bool], bool]


def is_label(text: str) -> bool:
    """A single word or a name, as against prose.

    >>> [is_label(text) for text in ("high", "Ana Ruiz", "high debt", "Risky.")]
    [True, True, False, False]
    """
    words = WORD.findall(text) if len(text) <= _LONGEST_DECISION else None
    if words is None or text.rstrip().endswith((".", "!", "?")):
        return False
    return len(words) < 2 or (len(words) <= _MOST_WORDS and not any(w.islower() for w in words))


def any_value(value: str, is_sure: bool) -> bool:
    return True


def sure_or_label(value: str, is_sure: bool) -> bool:
    return is_sure or is_label(value)


def restating(decision: str) -> Test:
    """Beside a decision from elsewhere, whatever says more than that is left to be scored."""
    return lambda value, is_sure: (
        decision_key(value) == decision_key(decision) or (is_sure and is_label(value))
    )


def find(pieces: list[Piece], key: str | None, in_field: Test, on_line: Test | None) -> Answer:
    """The decision in a field, under `key` if one is given; or else on an answer line.

    >>> find([Piece(EXPLANATION, "**Decision:** Approve\\nIncome is stable.")], None,
    ...      any_value, any_value).decision
    'Approve'
    """
    answer = _in_fields(pieces, key, in_field)
    if on_line is None:
        return answer
    if not answer.decision:
        return _on_lines(answer.pieces, on_line)
    agrees = _on_lines(answer.pieces, lambda v, _: decision_key(v) == decision_key(answer.decision))
    return Answer(agrees.pieces, answer.decision, answer.form, answer.is_sure)


def _agreed(values: Sequence[str]) -> str:
    return values[0] if len(set(map(decision_key, values))) == 1 else ""


def _in_fields(pieces: list[Piece], key: str | None, accepts: Test) -> Answer:
    ranks = {key_of(key.rpartition(".")[2]): 0} if key else _KEY_RANKS
    places: dict[int, tuple[int, int]] = {}
    for at, piece in enumerate(pieces):
        path = [name for name in piece.path if name != ITEM]
        if not (path and path[-1] in ranks and piece.kind in (EXPLANATION, LABEL)):
            continue
        value = piece.text.strip()
        most = _MOST_WORDS if value[-1:].isalnum() else 1  # a tag may hold a short sentence
        is_short = len(value) <= _LONGEST_DECISION and (piece.block or len(value.split()) <= most)
        is_missing = not value or (piece.kind == LABEL and is_placeholder(value))
        if is_short and not is_missing and accepts(value, bool(key) or path[-1] in _SURE):
            places[at] = len(path), ranks[path[-1]]
    best = min(places.values(), default=None)
    chosen = {at for at, place in places.items() if place == best}
    first = pieces[min(chosen)] if chosen else None
    if first is None or not _agreed([pieces[at].text.strip() for at in chosen]):
        return Answer(pieces)
    chosen |= {at for at in places if _restates(pieces[at], first)}
    marked = [p._replace(kind=DECISION) if at in chosen else p for at, p in enumerate(pieces)]
    form = "json" if first.block else "answer"
    return Answer(marked, _spelled(first), form, bool(key) or first.path[-1] in _SURE)


def _restates(field: Piece, decision: Piece) -> bool:
    """Whether a field gives the decision again, as <answer> may after a JSON object."""
    return field.path[-1] in _SURE and bool(_agreed([_spelled(field), _spelled(decision)]))


def _spelled(piece: Piece) -> str:
    return piece.text.strip().strip("*")


def _is_loose_prose(piece: Piece) -> bool:
    return piece.kind == EXPLANATION and not piece.block


def _on_lines(pieces: list[Piece], accepts: Test) -> Answer:
    """Of the answer lines, those with the surest label count. If they disagree, none decides."""
    found = [
        (at, line)
        for at, piece in enumerate(pieces)
        if _is_loose_prose(piece)
        for line in _answer_lines(piece.text)
        if accepts(_value(line), _rank(line) < len(_SURE))
    ]
    if not found:
        return Answer(pieces)
    best = min(_rank(line) for _, line in found)
    decision = _agreed([_value(line) for _, line in found if _rank(line) == best])
    lines: dict[int, list[re.Match[str]]] = {}
    for at, line in found:
        if _rank(line) == best or decision_key(_value(line)) == decision_key(decision):
            lines.setdefault(at, []).append(line)
    cut = [
        each
        for at, piece in enumerate(pieces)
        for each in _cut_out(piece, lines.get(at, []), _line_pieces)
    ]
    headed = [
        each for piece in cut for each in (_headed(piece) if _is_loose_prose(piece) else [piece])
    ]
    return Answer(headed, decision, "answer", best < len(_SURE))


def _answer_lines(text: str) -> list[re.Match[str]]:
    boxed = list(_BOXED.finditer(text)) if "\\boxed" in text else []
    lower = text.lower()  # the search is slow, so it starts just before the first label
    if not (starts := [at for end in _LABEL_ENDS if (at := lower.find(end)) >= 0]):
        return boxed
    start = max(min(starts) - 60 - (len(lower) - len(text)), 0)
    lines = _ANSWER_LINE.finditer(text, start)
    plain = [line for line in lines if not _is_loose(line) or is_label(line["value"])]
    return sorted(plain + boxed, key=re.Match.start)


def _is_loose(line: re.Match[str]) -> bool:
    """As "Loan decision: deny" and "The answer is A", which prose can resemble."""
    return bool(line["qualifier"] or line["loosely"])


def _rank(line: re.Match[str]) -> float:
    """A box may also hold a step of a calculation, so it is the last of the sure ones."""
    if line.re is _BOXED:
        return len(_SURE) - 0.5
    return _LABEL_RANKS.get(key_of(line["label"]), 0) + len(_LABEL_RANKS) * _is_loose(line)


def _value(line: re.Match[str]) -> str:
    return line["value"].rstrip("_'’")


def _line_pieces(line: re.Match[str]) -> list[Piece]:
    """What follows the answer in brackets belongs to it only if it is a name."""
    aside = line.groupdict().get("aside") or ""
    return [
        Piece(SYNTAX, line.string[line.start() : line.start("value")]),
        Piece(DECISION, line["value"]),
        Piece(DECISION if is_label(aside) and not aside.islower() else EXPLANATION, aside),
    ]


def _cut_out(
    piece: Piece,
    matches: Iterable[re.Match[str]],
    pieces_of: Callable[[re.Match[str]], list[Piece]],
) -> list[Piece]:
    cut, start = [], 0
    for match in matches:
        cut += [piece._replace(text=piece.text[start : match.start()]), *pieces_of(match)]
        start = match.end()
    return [*cut, piece._replace(text=piece.text[start:])]


def _headed(piece: Piece) -> list[Piece]:
    """A label such as "Reason:" is syntax, and names the field that runs to the next label."""
    cut, start, path = [], 0, piece.path
    for heading in _HEADING.finditer(piece.text):
        is_reason = (name := key_of(heading["label"])) in RATIONALE_KEYS
        ends_field = path != piece.path and "-" not in heading[0] and heading[0][0] not in " \t"
        if is_reason or ends_field:
            cut.append(piece._replace(text=piece.text[start : heading.start()], path=path))
            start, path = heading.start(), piece.path
        if is_reason:
            cut.append(Piece(SYNTAX, heading[0]))
            start, path = heading.end(), (*piece.path, name)
    return [*cut, piece._replace(text=piece.text[start:], path=path)]


def compiled(pattern: str) -> re.Pattern[str]:
    """A user's `decision_pattern`."""
    own = re.compile(pattern, re.MULTILINE)
    if own.groups > 1 and "decision" not in own.groupindex:
        raise InputError(
            "--decision-pattern has several groups. Name the decision's, as in (?P<decision>...), "
            "or write the others as (?:...)."
        )
    return own


def matched_decision(pattern: re.Pattern[str], text: str) -> str:
    group = pattern.groupindex.get("decision", pattern.groups)
    return _agreed([match[group] or "" for match in pattern.finditer(text)])


def matched_rationale(pattern: re.Pattern[str], text: str) -> list[Piece] | None:
    """If the pattern marks the rationale, the reply in pieces, of which only that is scored."""
    if "rationale" not in pattern.groupindex or not (match := pattern.search(text)):
        return None
    spans = {match.span("rationale"): EXPLANATION}
    if "decision" in pattern.groupindex:
        spans.setdefault(match.span("decision"), DECISION)
    pieces, at = [], 0
    for (start, end), kind in sorted(spans.items(), key=lambda item: (item[0][0], -item[0][1])):
        if start >= at:
            pieces += [Piece(OTHER_PROSE, text[at:start]), Piece(kind, text[start:end])]
            at = end
    return [*pieces, Piece(OTHER_PROSE, text[at:])]


def without_matches(pattern: re.Pattern[str], pieces: list[Piece], decision: str) -> list[Piece]:
    """What a pattern matches beside the decision may be anything, so it counts as prose."""
    group = pattern.groupindex.get("decision", pattern.groups)

    def pieces_of(match: re.Match[str]) -> list[Piece]:
        start, end = match.span(group) if match[group] else (match.end(), match.end())
        start, end = (min(max(at, match.start()), match.end()) for at in (start, end))
        return [
            Piece(OTHER_PROSE, match.string[match.start() : start]),
            Piece(DECISION, match.string[start:end]),
            Piece(OTHER_PROSE, match.string[end : match.end()]),
        ]

    cut: list[Piece] = []
    for piece in pieces:
        if piece.path and piece.kind != SYNTAX and decision and piece.text.strip() == decision:
            cut.append(piece._replace(kind=DECISION))
        elif _is_loose_prose(piece):
            matches = [match for match in pattern.finditer(piece.text) if match[0]]
            rest = _cut_out(piece, matches, pieces_of)
            cut += [
                e for p in rest for e in (_headed(p) if decision and _is_loose_prose(p) else [p])
            ]
        else:
            cut.append(piece)
    return cut
