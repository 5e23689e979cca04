"""A prompt, or a large part of one, that the reply repeats before it answers.

The reply's opening words are followed through the prompt for as long as they copy it. The copy is
an echo if it repeats the request, and not if it only quotes a fact or restates a short question.
Spacing, punctuation and letter case may differ.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from explain_audit.core.words import WORD, has_words
from explain_audit.text import markers
from explain_audit.text.clean import clean
from explain_audit.text.repair import repaired
from explain_audit.text.segment import sentences
from explain_audit.text.tokens import render, tokenize

#: A shorter prompt could open an answer by chance.
_FEWEST_WORDS = 3
#: This many words in a row show where in the prompt a copy starts, or goes on.
_PHRASE = 5
#: A copy of under half of the prompt needs this many words.
_LONG_COPY = 15
#: How often a copy may leave a passage out or change a word.
_MOST_CHANGES = 3
#: The most sentences in a system prompt that comes before the copy.
_LONGEST_SYSTEM_PROMPT = 60

#: A few words that may announce an echo, such as "Question:" or "You asked:".
_HEADING = re.compile(r"[#* ]*+(?:\w{1,20} ){0,3}\w{1,20}\W{0,2}:[*\s]*+")
_CLOSING_MARKS = re.compile(r"""[.?!:;"”'’)\]}]*+""")
_SENTENCE_END = re.compile(r"""[.?!:]["”'’)\]*_]{0,4}(?:\s|\Z)|\n""")


class _Prompt:
    """A prompt's words, in the spelling in which they are compared."""

    def __init__(self, text: str) -> None:
        text = markers.with_line_breaks(repaired(text))
        self.text = text[markers.end_of_leading_tokens(text) :].rstrip()
        self.words = WORD.findall(_plain(self.text))
        self._joined = f" {' '.join(self.words)} "

    def find(self, phrase: list[str], start: int) -> int | None:
        """The index of the word at which a phrase next occurs."""
        if len(phrase) < _PHRASE:
            return None
        skipped = sum(len(word) + 1 for word in self.words[:start])
        found = self._joined.find(f" {' '.join(phrase)} ", skipped)
        return self._joined.count(" ", 0, found) if found >= 0 else None

    @cached_property
    def sentence_ends(self) -> set[int]:
        """How many words have gone by at the end of each sentence."""
        words = enumerate(WORD.finditer(self.text), start=1)
        return {count for count, word in words if _ends_sentence(word)}

    @cached_property
    def closing(self) -> str:
        """The punctuation after the last word."""
        return WORD.split(self.text)[-1]

    @property
    def is_left_open(self) -> bool:
        """Whether it stops in mid-sentence, so that a reply may go straight on."""
        return not _SENTENCE_END.search(self.closing)


@dataclass(frozen=True)
class _Copy:
    """The opening of a reply, as far as it follows the prompt."""

    start: int
    end: int = 0
    words: int = 0
    reaches_end: bool = False


def end_of_echo(reply: str, prompt: str) -> int:
    """Where the reply's own words begin.

    >>> reply = "<s> Review  Ana's work of last year. It is good."
    >>> reply[end_of_echo(reply, "Be brief. Review Ana's work of last year.\\n") :]
    ' It is good.'
    """
    if template := markers.end_of_template(reply):
        return template
    if not prompt:
        return 0
    asked = _Prompt(prompt)
    start = markers.end_of_leading_tokens(reply)
    openings = [start]
    if heading := _HEADING.match(reply, start):
        openings.append(heading.end())
    for opening in openings:
        copy = _copy_at(opening, reply, asked)
        if _is_echo(copy, reply, asked):
            return _past_punctuation(copy, reply, asked)
    for opening in _ends_of_system_prompt(reply, start):
        if opening < copy.end:  # it is inside a copy that was no echo
            continue
        copy = _copy_at(opening, reply, asked)
        if copy.reaches_end and _is_most(copy, asked) and _is_echo(copy, reply, asked):
            return _past_punctuation(copy, reply, asked)
    return 0


def _ends_of_system_prompt(reply: str, start: int) -> Iterator[int]:
    """Where a system prompt may end, if the reply opens with one that the data does not hold."""
    if markers.is_instruction(reply, start):
        for end in islice(_SENTENCE_END.finditer(reply, start), _LONGEST_SYSTEM_PROMPT):
            yield end.end()


def _is_most(copy: _Copy, prompt: _Prompt) -> bool:
    return 2 * copy.words >= len(prompt.words)


def _is_echo(copy: _Copy, reply: str, prompt: _Prompt) -> bool:
    """Whether a copy is all of the prompt, or so much of it that it is no quotation."""
    if copy.words == len(prompt.words):
        return copy.words >= _FEWEST_WORDS
    is_most = _is_most(copy, prompt)
    if copy.words < (_PHRASE if is_most else _LONG_COPY):
        return False
    lines = clean(reply[copy.start : _past_punctuation(copy, reply, prompt)])
    copied = [render(each) for line in lines for each in sentences(tokenize(line))]
    if any("?" in sentence or markers.is_instruction(sentence) for sentence in copied):
        return True
    # Mere statements may be facts that an explanation quotes, or that a summary consists of.
    if len(copied) > 1:
        return copy.reaches_end or (is_most and has_words(reply[copy.end :]))
    is_last_sentence = copy.reaches_end and len(prompt.words) - copy.words in prompt.sentence_ends
    return is_last_sentence and is_most and copy.words >= _LONG_COPY


def _copy_at(start: int, reply: str, prompt: _Prompt) -> _Copy:
    """The sentences from `start` on that copy the prompt. One that goes its own way is left out."""
    copy = _Copy(start)
    for count, (word, passed) in enumerate(_copied_words(start, reply, prompt), start=1):
        reaches_end = passed == len(prompt.words)
        is_complete = reaches_end and (count == passed or prompt.is_left_open)
        # A short answer, such as "Approve.", may be how the prompt's next sentence begins.
        is_no_chance = count - copy.words >= _PHRASE or passed in prompt.sentence_ends
        if is_complete or (is_no_chance and _ends_sentence(word)):
            copy = _Copy(start, word.end(), count, reaches_end)
    return copy


def _copied_words(start: int, reply: str, prompt: _Prompt) -> Iterator[tuple[re.Match[str], int]]:
    """Each word that follows the prompt, with how many of the prompt's words have then gone by."""
    passed, changes = 0, 0
    for count, word in enumerate(WORD.finditer(reply, start)):
        if passed == len(prompt.words):
            return
        if _plain(word[0]) == prompt.words[passed]:
            passed += 1
        else:
            changes += count > 0
            found = _place_in_prompt(word, prompt, passed, is_first=count == 0)
            if found is None or changes > _MOST_CHANGES:
                return
            passed = found
        yield word, passed


def _place_in_prompt(
    word: re.Match[str], prompt: _Prompt, passed: int, *, is_first: bool
) -> int | None:
    """How many of the prompt's words go by with a word that is not the next of them."""
    ahead = islice(WORD.finditer(word.string, word.start()), _PHRASE + 1)
    phrase = [_plain(each[0]) for each in ahead]
    if (found := prompt.find(phrase[:_PHRASE], passed)) is not None:
        return found + 1
    if _ends_sentence(word) or not (found := prompt.find(phrase[1:], passed)):
        return None
    # The word itself was changed. A copy's first may only have lost some of its letters.
    if is_first and not prompt.words[found - 1].endswith(phrase[0]):
        return None
    return found


def _ends_sentence(word: re.Match[str]) -> bool:
    text = word.string
    following = WORD.search(text, word.end())
    return not following or bool(_SENTENCE_END.search(text[word.end() : following.start() + 1]))


def _past_punctuation(copy: _Copy, reply: str, prompt: _Prompt) -> int:
    if copy.reaches_end and prompt.closing and reply.startswith(prompt.closing, copy.end):
        return copy.end + len(prompt.closing)
    marks = _CLOSING_MARKS.match(reply, copy.end)
    return marks.end() if marks else copy.end


def _plain(text: str) -> str:
    return text.casefold().replace("’", "'")
