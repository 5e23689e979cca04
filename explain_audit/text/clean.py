"""From a rationale to plain lines: no Markdown, HTML, citation marks or odd characters."""

import html
import re
import unicodedata
from itertools import groupby

from explain_audit.text.markers import without_citations
from explain_audit.text.repair import repaired

_TYPOGRAPHY = {
    **dict.fromkeys("‘’‚‛′ʼ´", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("‐‑‒−", "-"),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad\ufe0f™®©", ""),
    **dict.fromkeys("—―", " — "),
}
_UNUSUAL = re.compile(f"[{''.join(_TYPOGRAPHY)}]")
_MANY_MARKS = re.compile(r"[^\w\0-\x7f]{32,}")
_SPACED_DASH = re.compile(r"(?<=\S)--(?=\w)|(?<=[^\W\d])–(?=[^\W\d])")

_HTML_BREAK = re.compile(r"</?(?:br|p|li|ul|ol|h[1-6]|div|tr)\s?/?>", re.I)
_HTML_INLINE = re.compile(r"</?(?:b|i|u|em|strong|code|span|sup|td|th|table)>", re.I)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|#\d{2,5}|#x\w{2,4});")
_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\([^()\s]{0,500}\)")
_EMPHASIS = re.compile(r"\\(?=[*_`#\[\]])|\*+|`+|~~|(?<![^\W_])_+|(?<!_)_+(?![^\W])")
_RULE = re.compile(r"(?:```|~~~)[\w+-]*$|[-=_*|:+ ]+$")
_MARK = re.compile(
    r"(?:>+ ?|(?P<heading>#{1,6}) +|[-+*–—] +|[•◦▪▸►‣·●○■□✓✔✗✘→] *|\[[ xX]\] +"
    r"|[*_]{0,2}(?:\d{1,3}(?:\.\d{1,2})*[.)]|\(\d{1,3}\)|\(?[a-h]\)|[a-h]\.|\(?[ivx]{1,4}[.)])"
    r"[*_]{0,2} +)+"
)
_RUN_IN_ITEM = re.compile(r"(?<=[.:;!?]) +\d{1,2}[.)] +(?=[^\W\d])")
_RUN_IN_LABEL = re.compile(r"(?<!\S)\(?\d\) +")
_UNFINISHED = re.compile(r"(?:,|\b(?:a|an|the|of|to|in|for|with|and|or|but|that|is|are|by))$")


def normalise(text: str) -> str:
    """One spelling for quotes, dashes, spaces and accents, even if they were wrongly decoded."""
    return _respelled(repaired(text))


def _respelled(text: str) -> str:
    if not text.isascii():
        text = _UNUSUAL.sub(lambda found: _TYPOGRAPHY[found[0]], text)
        text = unicodedata.normalize("NFKC", _MANY_MARKS.sub(_in_order, text))
    return _SPACED_DASH.sub(" — ", text) if "--" in text or "–" in text else text


def _in_order(marks: re.Match[str]) -> str:
    """Sort piled-up accents as `normalize` would, which takes quadratic time over it."""
    runs = groupby(marks[0], lambda mark: unicodedata.combining(mark) > 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))


def clean(text: str) -> list[str]:
    """The text's paragraphs, headings and list items, one to a line, without their marks.

    >>> clean("## Reasons\\n1. **Income** is\\nstable.\\n2. Debt isn’t high.")
    ['Reasons', 'Income is stable.', "Debt isn't high."]
    """
    text = without_citations(repaired(text))
    if "<" in text:
        text = _HTML_INLINE.sub("", _HTML_BREAK.sub("\n", text))
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    blocks: list[list[str]] = []
    may_continue = False
    for raw in _respelled(text).splitlines():
        line = raw.strip()
        if not line or _RULE.match(line):
            may_continue = False
            continue
        mark = _MARK.match(line)
        table_row = line.startswith("|")
        line = _plain(line[mark.end() :] if mark else line)
        if table_row:
            blocks += [[cell.strip()] for cell in line.split("|")]
        elif may_continue and not mark and _wraps(blocks[-1][-1], line):
            blocks[-1].append(line)
        else:
            blocks += [[item] for item in _run_in_items(line)]
        may_continue = bool(line) and not table_row and not (mark and mark["heading"])
    return [line for block in blocks if (line := " ".join(block))]


def _plain(line: str) -> str:
    if "](" in line:
        line = _LINK.sub(r"\1", line)
    if "*" in line or "_" in line or "`" in line or "~" in line:
        line = _EMPHASIS.sub("", line)
    if "1) " in line and "2) " in line:
        line = _RUN_IN_LABEL.sub("", line)
    return line.strip()


def _run_in_items(line: str) -> list[str]:
    """Split a numbered list that was written on one line."""
    return _RUN_IN_ITEM.split(line) if " 2. " in line or " 2) " in line else [line]


def _wraps(previous: str, line: str) -> bool:
    """Whether a line break is only the wrapping of a sentence."""
    if previous.endswith((".", "!", "?", ":")):
        return previous.endswith(("Mr.", "Mrs.", "Ms.", "Mx.", "Dr.", "e.g.", "i.e."))
    return line[:1].islower() or _UNFINISHED.search(previous[-8:]) is not None
