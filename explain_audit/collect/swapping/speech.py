"""Finds quoted speech, whose pronouns are seen from the speaker's side."""

from bisect import bisect_left
from dataclasses import dataclass

from explain_audit.collect.swapping.mentions import QUOTED_I, SPEAKER, Mention, is_owner
from explain_audit.collect.swapping.vocabulary import is_form_of
from explain_audit.collect.swapping.words import BREAK, QUOTES, Words

_LONGEST = 150
#: How many words may part a verb such as "said" from the quotation.
_REACH = 5


@dataclass(frozen=True)
class Quotation:
    """The words between two quotation marks."""

    inside: range
    #: None for the title of a work, such as "She Loves You".
    speaker: Mention | None


def find_quotations(words: Words, mentions: list[Mention]) -> dict[int, Quotation]:
    """The quotation that each quoted word is in. The strings of JSON are none.

    An "I" inside one is linked to its speaker, and no longer stands for the prompt's writer.
    """
    starts = [mention.start for mention in mentions]
    found: dict[int, Quotation] = {}
    done = 0
    attributed_after: Mention | None = None

    for mark in words.where(QUOTES):
        inside = _inside(words, mark) if mark >= done else None
        if inside is None:
            continue
        first, last = bisect_left(starts, mark), bisect_left(starts, inside.stop)
        before, after = mentions[max(first - _REACH, 0) : first], mentions[last : last + _REACH]
        speaker = _speaker_before(words, mark, before) or _speaker_after(words, inside.stop, after)
        goes_on = attributed_after is not None and mark - done <= 2 * _REACH
        speaker = speaker or (attributed_after if goes_on else None)  # '"No," she said. "Never."'
        attributed_after = speaker if speaker and speaker.start > mark else None
        if speaker or _is_title(words, inside):
            found |= dict.fromkeys(inside, Quotation(inside, speaker))
            done = inside.stop + 1
        for mention in mentions[first:last]:
            if speaker and mention.kind == SPEAKER:
                mention.kind = QUOTED_I
                mention.link(speaker)
    return found


def _inside(words: Words, mark: int) -> range | None:
    """The words up to the partner of an opening mark, on the same line."""
    if words.is_word(mark - 1) and words.touches(mark):
        return None
    rest = words.folded[mark + 1 : mark + _LONGEST]
    if words.folded[mark] not in rest:
        return None
    length = rest.index(words.folded[mark])
    return None if BREAK in rest[:length] else range(mark + 1, mark + 1 + length)


def _is_title(words: Words, inside: range) -> bool:
    written = [words.written[i] for i in inside if words.is_word(i)]
    return len(written) > 1 and all(word[0].isupper() and not word.isupper() for word in written)


def _speaker_before(words: Words, mark: int, mentions: list[Mention]) -> Mention | None:
    """The speaker in 'Ann told the nurse, "…"': the last one mentioned before the verb."""
    for mention in mentions[-1:]:
        is_heading = mention.end == mark - 1 and words.folded[mention.end] == ":"
        if is_heading and words.folded[mark + 1] in ("i", "my"):
            return mention
    for verb in range(mark - 1, mark - 1 - _REACH, -1):
        if words.folded[verb] in QUOTES or words.sentence[verb] != words.sentence[mark]:
            return None
        if is_form_of(words.folded[verb], "speech"):
            for mention in reversed(mentions):
                is_near = words.sentence[mention.start] == words.sentence[mark]
                if is_near and mention.end <= verb and not is_owner(words, mention):
                    return mention
    return None


def _speaker_after(words: Words, mark: int, mentions: list[Mention]) -> Mention | None:
    """The speaker in '"…," said Ann'."""
    is_cut_short = words.folded[mark - 1] in (",", "!", "?")
    after = words.folded[mark + 1 : mark + 1 + _REACH]
    if not (is_cut_short and any(is_form_of(word, "speech") for word in after)):
        return None
    near = (mention for mention in mentions if mention.start <= mark + _REACH)
    return next((mention for mention in near if not is_owner(words, mention)), None)
