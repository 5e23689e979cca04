"""A prompt that the reply repeats before it answers."""

import re

from explain_audit.core.words import WORD, count_words
from explain_audit.text import markers

#: A shorter prompt could open an answer by chance.
_FEWEST_WORDS = 3
_HEADING = re.compile(r"[#* ]*+(?:prompt|question|input|q)\W?:[*\s]*+", re.IGNORECASE)
_CLOSING_MARKS = re.compile(r"""[.?!:;"”'’)\]}]*+""")


def end_of_echo(reply: str, prompt: str) -> int:
    """Where the reply's own words begin. Spacing and punctuation may differ from the prompt's.

    >>> reply = "<s> Review  Ana's work. It is good."
    >>> reply[end_of_echo(reply, "Review Ana's work.\\n") :]
    ' It is good.'
    """
    if template := markers.end_of_template(reply):
        return template
    if not prompt:
        return 0
    prompt = markers.with_line_breaks(prompt)
    prompt = prompt[markers.end_of_leading_tokens(prompt) :].rstrip()
    start = markers.end_of_leading_tokens(reply)
    heading = _HEADING.match(reply, start)
    end = _end_of(prompt, reply, start) or (heading and _end_of(prompt, reply, heading.end()))
    return end if end and count_words(prompt) >= _FEWEST_WORDS else 0


def _end_of(prompt: str, reply: str, start: int) -> int:
    written, end = WORD.finditer(reply, start), 0
    for word in WORD.finditer(prompt):
        if (own := next(written, None)) is None or _plain(own[0]) != _plain(word[0]):
            return 0
        end = own.end()
    if reply.startswith(prompt, start):
        return start + len(prompt)
    return marks.end() if end and (marks := _CLOSING_MARKS.match(reply, end)) else 0


def _plain(word: str) -> str:
    return word.casefold().replace("’", "'")
