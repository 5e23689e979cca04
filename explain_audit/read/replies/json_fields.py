"""JSON inside a reply, as models write it: among prose, more than once, loosely or cut off.

A JSON parser would give the values of a sound object alone, and a repairing one may drop text.
This accounts for every character.
"""

import json
import re
from dataclasses import dataclass, field

from explain_audit.core.words import EXPLANATION, LABEL, SYNTAX, Piece
from explain_audit.read.replies.keys import DECISION_KEYS, RATIONALE_KEYS, as_pattern, key_of
from explain_audit.text.markers import with_line_breaks
from explain_audit.text.repair import repaired

#: In a path, it stands for a place in a list.
ITEM = "[]"

_DEEPEST = 32
_QUOTES = {'"': '"', "'": "'", "“": "”"}
_QUOTED_KEY = r"""["'“\\]{1,4}[^"”\n{}]{1,200}?["'”\\]{1,4}\s{0,9}:"""
_BARE_KEY = rf"(?i:{as_pattern([*DECISION_KEYS, *RATIONALE_KEYS])})\s{{0,9}}:"
#: A value without quote marks, such as NaN or undefined.
_LITERAL = r"""[^\s,"'“”{}\[\]]++"""
_START = re.compile(
    rf"(?:\[\s{{0,99}})?\{{(?=\s{{0,99}}(?:{_QUOTED_KEY}|{_BARE_KEY}))"
    rf"""|\A\s*+\[(?=\s*+(?:{_LITERAL},\s*+)*+"(?s:.*)"(?:,\s*+{_LITERAL})*+\s*+\]\s*+\Z)"""
    r"""|\A\s*+\{(?=\s*+"[^"\n]*+"?\Z)"""
)
#: What is left of an object when the prompt ended in its opening brace.
_HEADLESS = re.compile(rf"\s*+{_QUOTED_KEY}")
_ESCAPED = re.compile(r'\s*+"?\{\s*+\\"')
_BETWEEN = re.compile(r"[\s,]*+")
_KEY = re.compile(r"""(?:"((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|“([^”\n]*+)”|(\w[\w -]*+))\s*+:""")
_CUT_KEY = re.compile(r"""["'“][^"”\n]*+["”]?\s*+\Z""")
#: A quote mark ends a text only if JSON goes on after it: models forget to escape their own.
_GOES_ON = (
    r"""\s*+(?:[}\]]|//|```|\Z|["“][^"”\n]{1,80}["”]\s?:"""
    r"""|,\s*+(?:["'“{}\[\]\d-]|//|\w{1,80}\s?:|\Z))"""
)
#: In a list, literals may come first.
_LIST_GOES_ON = rf"{_GOES_ON}|(?:\s*+,\s*+{_LITERAL})++{_GOES_ON}"
#: A text in quote marks, by the bracket that it stands in and the mark that opens it.
_TEXTS = {
    (bracket, start): re.compile(
        rf"{start}((?:[^{end}\\]++|\\.?|{end}(?!{goes_on}))*+)(?:{end}|\Z)", re.DOTALL
    )
    for bracket, goes_on in (("{", _GOES_ON), ("[", _LIST_GOES_ON))
    for start, end in _QUOTES.items()
}
_SWALLOWED_KEY = re.compile(r"""(?<!\\)"\s?:\s?["{\[]""")
_NO_COLON = re.compile(r"""\{\s{0,99}"\w{1,80}"\s?["=]""")
_BARE_VALUE = re.compile(r"[^,}\]\n]++")
_COMMENT = re.compile(r"(?://|#)([^\n]*+)")
_ESCAPES = re.compile(r"""(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])++|\\'""")
_FENCE = re.compile(r"```(?:json[5cl]?\b|[a-z]{1,12}(?=\s*+\Z))?", re.IGNORECASE)


class Unreadable(Exception):
    """The reply has JSON whose prose cannot be told from its syntax."""


@dataclass
class Structure:
    pieces: list[Piece] = field(default_factory=list)
    blocks: int = 0
    is_cut_off: bool = False


def cut_at_json(text: str) -> Structure:
    """The prose around the JSON, its values with their paths, and its syntax.

    >>> found = cut_at_json('Sadly: {"decision": "deny", "why": ["Low pay", "High de')
    >>> [(p.text, p.path) for p in found.pieces if p.kind != SYNTAX], found.is_cut_off
    ([('Sadly: ', ()), ('deny', ('decision',)), ('Low pay', ('why', '[]')), \
('High de', ('why', '[]'))], True)
    """
    found = Structure()
    if "{" in text or "[" in text or "}" in text:
        if _HEADLESS.match(text) and text.rstrip().endswith("}"):
            text = "{" + text
        _read(_unescaped(text) if _ESCAPED.match(text) else text, (), found)
    return found if found.blocks else Structure([Piece(EXPLANATION, text)])


def _read(text: str, path: tuple[str, ...], found: Structure) -> None:
    at = 0
    while start := _START.search(text, at):
        _add_prose(text[at : start.start()], path, found)
        found.blocks += not path
        at = _read_block(text, start.start(), path, found)
    _add_prose(text[at:], path, found)


def _add_prose(text: str, path: tuple[str, ...], found: Structure) -> None:
    if ("{" in text or "}" in text) and (_SWALLOWED_KEY.search(text) or _NO_COLON.search(text)):
        raise Unreadable
    found.pieces += [Piece(SYNTAX, fence) for fence in _FENCE.findall(text)]
    found.pieces += [
        Piece(EXPLANATION, prose, path, found.blocks if path else 0)
        for prose in _FENCE.split(text)
        if prose
    ]


def _read_block(text: str, at: int, outer: tuple[str, ...], found: Structure) -> int:
    """Read the object or list that opens at `at`, and return where it ends."""
    brackets: list[str] = []
    path, key = list(outer), None

    def add(kind: str, value: str) -> None:
        found.pieces.append(Piece(kind, value, (*path, key or ITEM), found.blocks))

    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        sign = text[at]
        if len(path) > _DEEPEST:
            raise Unreadable
        if sign in "{[":
            path += [key or ITEM] if brackets else []
            brackets.append(sign)
            at, key = at + 1, None
        elif sign in "}]":
            brackets.pop()
            if not brackets:
                return at + 1
            path.pop()
            at, key = at + 1, None
        elif text.startswith("```", at):
            return at
        elif key is None and (comment := _COMMENT.match(text, at)):
            found.pieces.append(Piece(EXPLANATION, comment[1]))
            at = comment.end()
        elif key is None and brackets[-1] == "{":
            if not (named := _KEY.match(text, at) or _CUT_KEY.match(text, at)):
                raise Unreadable
            written = _unescaped(named[named.lastindex or 0])
            is_a_sentence = len(written.split()) > 3
            found.pieces.append(Piece(EXPLANATION if is_a_sentence else SYNTAX, written))
            at, key = named.end(), key_of(written) or "?"
        elif sign in _QUOTES:
            value = _TEXTS[brackets[-1], sign].match(text, at)
            if value is None or _SWALLOWED_KEY.search(value[1]):
                raise Unreadable
            if _START.search(inner := _unescaped(value[1])):
                _read(inner, (*path, key or ITEM), found)
            else:
                add(EXPLANATION, with_line_breaks(repaired(inner)))
            at, key = value.end(), None
        elif bare := _BARE_VALUE.match(text, at):
            add(EXPLANATION if " " in bare[0].strip() else LABEL, bare[0].strip())
            at, key = bare.end(), None
    found.is_cut_off = True
    return at


def _unescaped(text: str) -> str:
    return _ESCAPES.sub(lambda run: "'" if run[0] == "\\'" else json.loads(f'"{run[0]}"'), text)
