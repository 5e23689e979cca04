"""The marks of `data/markers.toml`: line breaks, citations, reasoning, prompts and tokens."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field

from explain_audit.core.files import shipped
from explain_audit.core.words import EXPLANATION, REASONING, SYNTAX, Piece

_MARKS = tomllib.loads(shipped("data", "markers.toml").read_text("utf-8"))


def _any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


_LINE_BREAK = re.compile(
    r"(?P<kept>\\\\|\b[A-Z]:\\(?:n[a-z]|[^nr])\S*"  # an escaped backslash, a Windows path
    rf"|\\{_any_of(_MARKS['not_line_breaks'].split())}\b(?! [a-z]{{3}}))"
    rf"|(?:\\r)?\\n(?:\\t)*|(?i:{_any_of(_MARKS['line_breaks'])})"
)
_INVISIBLE = re.compile(_any_of(_MARKS["invisible"]))
_PLACEHOLDER = re.compile(rf"\s*{_any_of(_MARKS['placeholders'])}\s*", re.IGNORECASE)
_MARK = re.compile(
    f"(?P<open>{_any_of(_MARKS['reasoning']['open'])})"
    f"|(?P<close>{_any_of(_MARKS['reasoning']['close'])})"
    f"|{_any_of(_MARKS['tokens'])}|(?P<unknown>{_any_of(_MARKS['other_tokens'])})",
    re.IGNORECASE,
)
#: Every mark has one of these, and few texts do.
_SIGNS = ("<", "[", "◁", "assistantfinal")
_LEAD = re.compile(rf"\s*+(?:{_any_of(_MARKS['tokens'])}\s*+)*+", re.IGNORECASE)
_TEMPLATE = re.compile(
    rf"\s*+(?:{_any_of(_MARKS['tokens'])}\s*+){{0,3}}?{_any_of(_MARKS['prompt']['open'])}"
    rf".*?{_any_of(_MARKS['prompt']['close'])}",
    re.IGNORECASE | re.DOTALL,
)
_INSTRUCTION = re.compile(rf"[\s#*>]{{0,9}}{_any_of(_MARKS['prompt']['instructions'])}", re.I)
_CITATION = _any_of(_MARKS["citations"])
_CITATIONS = re.compile(rf" ?{_CITATION}(?:[,;–-]? ?{_CITATION})*+(?P<next>\w?)", re.IGNORECASE)
#: Every citation mark has one of these, and few texts do.
_CITATION_SIGN = re.compile(r"[\[【<\\^\ue200¹²³⁴-⁹]")
DOUBTFUL_TAGS = frozenset(_MARKS["reasoning"]["doubtful"].split())


def with_line_breaks(text: str) -> str:
    r"""The text with a line break for each mark that stands for one, and with no colour codes.

    >>> with_line_breaks(r"Good work.<return>She is reliable.\nHire. $a \neq b$")
    'Good work.\nShe is reliable.\nHire. $a \\neq b$'
    """
    if "\\" in text or "<" in text or "[" in text:
        text = _INVISIBLE.sub("", text)
        return _LINE_BREAK.sub(lambda found: found["kept"] or "\n", text)
    return text


def without_citations(text: str) -> str:
    """The text without the marks that point to its sources.

    >>> without_citations("Debt is high.[1][2] Income is low [3], [4].")
    'Debt is high. Income is low.'
    """
    if not _CITATION_SIGN.search(text):
        return text
    return _CITATIONS.sub(lambda found: f" {found['next']}".rstrip(), text)


def is_placeholder(text: str) -> bool:
    return _PLACEHOLDER.fullmatch(text) is not None


def end_of_template(text: str) -> int:
    """Where a chat template that opens the text hands over to the model; 0 if none does."""
    return found.end() if (found := _TEMPLATE.match(text)) else 0


def end_of_leading_tokens(text: str) -> int:
    return found.end() if (found := _LEAD.match(text)) else 0


def is_instruction(text: str, start: int = 0) -> bool:
    """Whether the sentence at `start` opens as one that is said to a model."""
    return _INSTRUCTION.match(text, start) is not None


@dataclass
class Marked:
    """A text, cut at its marks."""

    pieces: list[Piece]
    #: Whether it has a mark that opens reasoning, and one that closes it.
    opens: bool = False
    closes: bool = False
    unknown: list[str] = field(default_factory=list)

    def text_of(self, kind: str) -> str:
        return "\n".join(p.text for p in self.pieces if p.kind == kind and p.text).strip()


def cut_at_marks(text: str) -> Marked:
    """Reasoning that is not closed runs to the end; if it is not opened, from the start.

    >>> [cut_at_marks(t).text_of(EXPLANATION) for t in ("[THINK]Hm.[/THINK]Yes.", "Hm.</think>No.")]
    ['Yes.', 'No.']
    """
    if not (text.startswith("analysis") or any(sign in text for sign in _SIGNS)):
        return Marked([Piece(EXPLANATION, text)])
    marked = Marked([])
    pieces, start, kind, hidden_up_to = marked.pieces, 0, EXPLANATION, 0
    for mark in _MARK.finditer(text):
        pieces += [Piece(kind, text[start : mark.start()]), Piece(SYNTAX, mark[0])]
        start = mark.end()
        if mark["open"]:
            kind, marked.opens = REASONING, True
        elif mark["close"]:
            # A channel's header starts what is shown, whether or not reasoning came before it.
            if kind != REASONING and not mark[0].startswith("<|channel|>"):
                hidden_up_to = len(pieces)
            kind, marked.closes = EXPLANATION, True
        elif mark["unknown"]:
            marked.unknown.append(mark[0])
    pieces.append(Piece(kind, text[start:]))
    pieces[:hidden_up_to] = [
        piece if piece.kind == SYNTAX else Piece(REASONING, piece.text)
        for piece in pieces[:hidden_up_to]
    ]
    return marked


def visible(text: str) -> str:
    return cut_at_marks(text).text_of(EXPLANATION)
