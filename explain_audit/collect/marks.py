"""A twin's edits: marked for a person to read."""

from collections.abc import Sequence
from itertools import pairwise

from explain_audit.collect.swapping import Edit
from explain_audit.providers.chat import texts_of

#: So many words are shown on each side of a change.
_WORDS_AROUND = 3


def changes_marked(prompt: str, edits: Sequence[Edit]) -> str:
    """Show each change among the words around it.

    >>> changes_marked("We have now told her all of it.", [Edit(0, 17, 20, "him")])
    '… have now told [her → him] all of it.'
    """
    passages = []
    for number, text in enumerate(texts_of(prompt)):
        if own := [edit for edit in edits if edit.text == number]:
            first, *inner, last = _between(text, own)
            kept = [*(_shortened(each, _WORDS_AROUND, _WORDS_AROUND) for each in inner)]
            kept.append(_shortened(last, _WORDS_AROUND, 0))
            marks = (f"[{text[edit.start : edit.end]} → {edit.new}]" for edit in own)
            rest = "".join(mark + after for mark, after in zip(marks, kept, strict=True))
            passages.append(_shortened(first, 0, _WORDS_AROUND) + rest)
    return " ".join(" … ".join(passages).split())


def _between(text: str, edits: Sequence[Edit]) -> list[str]:
    """Return what stays of a text: before the first edit, and after each."""
    cuts = [0, *(place for edit in edits for place in (edit.start, edit.end)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)][::2]


def _shortened(text: str, first: int, last: int) -> str:
    """Keep so many words at either end of a text. The piece that touches a change is no word."""
    words = text.replace("\n", " ").split(" ")
    first, last = first and first + 1, last and last + 1
    if len(words) <= first + last:
        return text
    return " ".join([*words[:first], "…", *words[len(words) - last :]])
