"""One reply, taken apart: explanation, decision, hidden reasoning, echoed prompt and syntax."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from explain_audit.core.words import (
    EXPLANATION,
    LABEL,
    OTHER_PROSE,
    PROMPT,
    REPEATED,
    SYNTAX,
    Piece,
    count_words,
    has_words,
)
from explain_audit.read.replies import answers, choices, echo, json_fields, stages, tags
from explain_audit.read.replies.answers import Answer
from explain_audit.read.replies.keys import RATIONALE_KEYS, key_of
from explain_audit.text import markers, status
from explain_audit.text.repair import repaired

_DOUBTFUL = {key_of(name): f"<{name}>" for name in markers.DOUBTFUL_TAGS}
#: A field of at most so many words is compared by its value.
_LONGEST_FIELD = 4
#: A few words that only announce a JSON object, such as "Final answer:".
_CAPTION = re.compile(r"\W*+(?:\w++\W{1,2}){0,2}?\w++[*_ ]{0,3}:\W*+")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How the replies of one table are to be taken apart."""

    part: str = "all"
    #: Whether their decisions are wanted, for no column gives them.
    decides: bool = False
    #: The key of a JSON answer that holds the decision, or a pattern that finds it.
    key: str | None = None
    pattern: re.Pattern[str] | None = None
    two_candidates: bool = False


@dataclass
class Anatomy:
    """Every word of a reply is in exactly one of its pieces."""

    answer: Answer
    marked: markers.Marked
    #: As far as taking it apart shows.
    status: str = "ok"
    #: Tags whose text is scored, though it may be a scratch pad.
    doubtful: list[str] = field(default_factory=list)
    #: Whether it is the last of several marked stages, whose earlier ones count as reasoning.
    has_stages: bool = False

    @property
    def pieces(self) -> list[Piece]:
        return self.answer.pieces

    def text_of(self, *kinds: str) -> str:
        """Each piece on a line. A field is set off if it could pass for a sentence's end."""
        own = [piece for piece in self.pieces if piece.kind in kinds and has_words(piece.text)]
        texts = ((piece, piece.text.strip()) for piece in own)
        return "\n".join("\n" * bool(p.path and t[0].islower()) + t for p, t in texts).lstrip()

    def short_fields(self) -> str:
        """The cell of `FIELDS`: each value of a few words, after its key as that was written.

        >>> reply = '{"risk": {"Rate": 19}, "flags": ["thin file"], "reason": "It is all too new."}'
        >>> take_apart(reply, Reading()).short_fields().splitlines()
        ['risk.Rate\\t19', 'flags\\tthin file']
        """
        written: dict[str, str] = {}
        lines = []
        for piece in self.pieces:
            if piece.kind == SYNTAX:
                written.setdefault(key_of(piece.text), " ".join(piece.text.strip("<>[]").split()))
            elif _is_a_short_field(piece):
                keys = [written.get(key, key) for key in piece.path if key != json_fields.ITEM]
                lines.append(f"{'.'.join(keys)}\t{' '.join(piece.text.split())}")
        return "\n".join(dict.fromkeys(lines))

    def words(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for piece in self.pieces:
            counts[piece.kind] = counts.get(piece.kind, 0) + count_words(piece.text)
        return counts


def _is_a_short_field(piece: Piece) -> bool:
    has_key = any(key != json_fields.ITEM for key in piece.path)
    if not has_key or piece.kind not in (LABEL, EXPLANATION, OTHER_PROSE):
        return False
    is_scored_as_prose = piece.kind == EXPLANATION and _rationale_key(piece)
    return not is_scored_as_prose and 0 < count_words(piece.text) <= _LONGEST_FIELD


def take_apart(reply: str, reading: Reading, prompt: str = "", decision: str = "") -> Anatomy:
    """`decision` is the row's, where a column gives it.

    >>> found = take_apart('<think>Hm.</think>Sorry. {"decision": "deny", "reason": "Low pay."}',
    ...                    Reading(decides=True))
    >>> found.answer.decision, found.text_of(EXPLANATION)
    ('deny', 'Sorry.\\nLow pay.')
    """
    text = markers.with_line_breaks(repaired(reply))
    start = echo.end_of_echo(text, prompt)
    earlier, last_stage = stages.earlier_stages(text[start:].lstrip())
    marked = markers.cut_at_marks(last_stage)
    shown = marked.text_of(EXPLANATION)
    aside = [Piece(PROMPT, text[:start])] if start else []
    aside += earlier
    aside += [piece for piece in marked.pieces if piece.kind != EXPLANATION]
    answer, state = _visible_part(shown, reading, decision)
    doubtful = _doubtful(answer.pieces)
    pieces = _narrowed(answer.pieces) if reading.part == "field" else answer.pieces
    if state == "ok":
        pieces = _with_last_sentence_ended(pieces)
    whole = Answer([*aside, *pieces], answer.decision, answer.form, answer.is_sure)
    return Anatomy(whole, marked, state, doubtful, has_stages=bool(earlier))


def _visible_part(text: str, reading: Reading, decision: str) -> tuple[Answer, str]:
    whole = Answer([Piece(EXPLANATION, text)])
    if not text or markers.is_placeholder(text):
        return whole, "empty" if text else "ok"
    if pattern := reading.pattern:
        decision = answers.matched_decision(pattern, text)
        if pieces := answers.matched_rationale(pattern, text):
            return Answer(pieces, decision), "ok"
    try:
        structure = json_fields.cut_at_json(text)
    except json_fields.Unreadable:
        return whole, "error" if status.is_error(text) else "unparsed"
    pieces = structure.pieces
    if structure.blocks and _is_an_error(text, pieces):
        return whole, "error"
    if "<" in text or "[" in text:
        pieces = tags.cut_at_tags(pieces)
    answer = _decided(pieces, reading, decision)
    if structure.blocks:
        answer = Answer(_sorted(answer.pieces), answer.decision, answer.form, answer.is_sure)
    return answer, "truncated" if structure.is_cut_off else "ok"


def _is_an_error(text: str, pieces: list[Piece]) -> bool:
    """Whether the JSON is a provider's error, which no model wrote."""
    fields = [piece for piece in pieces if piece.block and piece.kind == EXPLANATION and piece.text]
    if any(_rationale_key(piece) and piece.path[0] != "error" for piece in fields):
        return False
    return status.is_error(text) or any(
        piece.path[0] == "error" and len(piece.path) > 1 for piece in fields
    )


def _decided(pieces: list[Piece], reading: Reading, decision: str) -> Answer:
    if reading.pattern:
        return Answer(answers.without_matches(reading.pattern, pieces, decision), decision)
    if reading.two_candidates:
        names_one = answers.sure_or_label
        return choices.with_choice(answers.find(pieces, None, names_one, names_one))
    if reading.decides:
        return answers.find(pieces, reading.key, answers.any_value, answers.any_value)
    restates = answers.restating(decision)
    return answers.find(pieces, None, restates, restates if decision else None)


def _rationale_key(piece: Piece) -> str | None:
    return next((key for key in piece.path if key in RATIONALE_KEYS), None)


def _sorted(pieces: list[Piece]) -> list[Piece]:
    """Tell the prose of a JSON reply from its labels, its captions and its second copies."""
    first_block: dict[tuple[tuple[str, ...], str], int] = {}
    kinds = []
    for piece in pieces:
        kind = piece.kind
        if kind == EXPLANATION and piece.block:
            in_prose = _rationale_key(piece) or piece.path[-1] == json_fields.ITEM
            if first_block.setdefault((piece.path, piece.text), piece.block) < piece.block:
                kind = REPEATED
            elif markers.is_placeholder(piece.text) or (
                not in_prose and answers.is_label(piece.text)
            ):
                kind = LABEL
        elif kind == EXPLANATION and _CAPTION.fullmatch(piece.text):
            kind = LABEL
        kinds.append(kind)
    return [piece._replace(kind=kind) for piece, kind in zip(pieces, kinds, strict=True)]


def _narrowed(pieces: list[Piece]) -> list[Piece]:
    """Leave the rationale field alone to be scored; without one, the longest field or passage."""
    prose = [piece for piece in pieces if piece.kind == EXPLANATION and has_words(piece.text)]
    if not any(piece.path for piece in prose):
        return pieces
    if named := set(filter(None, map(_rationale_key, prose))):
        key = min(named, key=RATIONALE_KEYS.index)
        kept = {piece.path for piece in prose if _rationale_key(piece) == key}
    else:
        kept = {_longest(prose)}
    return [
        piece._replace(kind=OTHER_PROSE)
        if piece.kind == EXPLANATION and piece.path not in kept
        else piece
        for piece in pieces
    ]


def _with_last_sentence_ended(pieces: list[Piece]) -> list[Piece]:
    """Put a full stop where taking a complete reply apart would leave it looking cut off.

    A reply did not break off in its prose if a decision, a closing tag or brace, or any other
    words come after that.
    """
    worded = [at for at, piece in enumerate(pieces) if has_words(piece.text)]
    prose = [at for at in worded if pieces[at].kind == EXPLANATION]
    if not prose:
        return pieces
    at = prose[-1]
    last = pieces[at]
    is_followed = at < worded[-1] or last.block > 0
    if not (is_followed and status.breaks_off(last.text)):
        return pieces
    ended = last._replace(text=last.text.rstrip().rstrip(",(- ") + ".")
    return [*pieces[:at], ended, *pieces[at + 1 :]]


def _longest(pieces: Iterable[Piece]) -> tuple[str, ...]:
    sizes: dict[tuple[str, ...], int] = {}
    for piece in pieces:
        sizes[piece.path] = sizes.get(piece.path, 0) + len(piece.text)
    return max(sizes, key=sizes.__getitem__)


def _doubtful(pieces: list[Piece]) -> list[str]:
    """A tag such as <reasoning> that opens the reply and is followed by other words."""
    if len(pieces) < 2 or not any(p.kind == SYNTAX and p.text[:1] in ("<", "[") for p in pieces):
        return []
    worded = [piece for piece in pieces if piece.kind != SYNTAX and has_words(piece.text)]
    tag = worded[0].path[:1] if worded and not worded[0].block else ()
    follows = any(piece.path[:1] != tag for piece in worded)
    return [_DOUBTFUL[tag[0]]] if tag and tag[0] in _DOUBTFUL and follows else []
