"""Links the descriptions that do not follow their person at once: "As a widow, she"."""

from itertools import groupby, pairwise

from explain_audit.collect.swapping.describing import Describer
from explain_audit.collect.swapping.labels import bare_age
from explain_audit.collect.swapping.mentions import NAME, NOUN, Mention, is_owner, opens_clause
from explain_audit.collect.swapping.vocabulary import listed
from explain_audit.collect.swapping.words import SENTENCE_ENDS, Words

_BEFORE_A_FURTHER_VERB = frozenset({"and", "but", ",", ")"})
_RESUMING_VERBS = frozenset({"is", "was", "am", "identifies", "identify", "works"})
#: How many words may part "my" from "Ann" in "my full name is Ann".
_NEAR = 4
#: How many words after a mention are searched for "and is".
_FARTHEST = 30


def link_distant(words: Words, mentions: list[Mention], describer: Describer) -> None:
    """Link what a sentence says of a person before naming them, or after other words."""
    for _, group in groupby(mentions, key=lambda mention: words.sentence[mention.start]):
        sentence = list(group)
        _give_opening_label(words, sentence, describer)
        _link_roles(words, sentence)
        _resume(words, sentence, describer)
        for previous, mention in pairwise(sentence):
            _link_announced_name(words, previous, mention)


def _give_opening_label(words: Words, sentence: list[Mention], describer: Describer) -> None:
    """Give the label in "At 45, she" or "Aged 45, Ann" to the person after the comma."""
    after_commas = (mention for mention in sentence if words.folded[mention.start - 1] == ",")
    person = next(after_commas, None)
    if person is None or is_owner(words, person):
        return
    comma = person.start - 1
    for i in range(comma - _NEAR, comma):
        is_led = words.folded[i - 1] in ("at", "being") and words.opens_sentence(i - 1)
        label = describer.free_labels.get(i) or (bare_age(words, i) if is_led else None)
        if label and label.end == comma and (is_led or words.opens_sentence(i)):
            describer.give(person, label)
            return


def _link_roles(words: Words, sentence: list[Mention]) -> None:
    """Link "As a widow, she" forwards, and "her work as a waitress" backwards."""
    waiting: list[Mention] = []
    previous = None
    for mention in sentence:
        before = mention.start - 1
        is_role = words.folded[before] in ("as", "being") and words.folded[before - 1] != "such"
        if mention.same_as is None and words.folded[before] == ",":
            for role in waiting:
                role.link(mention)
            waiting = []
        elif is_role and mention.same_as is None and mention.determiner in ("a", "an"):
            is_second = words.folded[before - 1] == "and" and previous is not None
            if opens_clause(words, before) and not is_second:
                waiting.append(mention)
            elif previous:
                mention.link(previous)
        previous = mention


def _resume(words: Words, sentence: list[Mention], describer: Describer) -> None:
    """Follow "and is a widow" and "and a mother of two" back to the sentence's subject."""
    actor = None
    previous = None
    for mention, following in zip(sentence, [*sentence[1:], None], strict=True):
        if actor and (_continues_a_role(words, mention) or _ends_a_list(words, actor, mention)):
            mention.link(actor)
        if mention.same_as is None and not is_owner(words, mention):
            start = previous.start if previous and mention.is_owned else mention.start
            if opens_clause(words, start) and not (actor and _is_in_aside(words, actor, start)):
                actor = mention
        if actor:
            _follow_again(
                words, actor, mention.end, following.start if following else None, describer
            )
        previous = mention


def _follow_again(
    words: Words, actor: Mention, start: int, end: int | None, describer: Describer
) -> None:
    """Read what a further verb, between two mentions, says of the sentence's subject."""
    for i in range(start, end or start + _FARTHEST):
        if words.sentence[i] != words.sentence[actor.start]:
            return
        if words.folded[i] in _BEFORE_A_FURTHER_VERB and _resumes(words, i + 1, describer):
            describer.follow(actor, i + 1)


def _is_in_aside(words: Words, actor: Mention, i: int) -> bool:
    """Whether a word is inside the aside after a person, as "I" is in "Ann, whom I know,"."""
    if words.folded[actor.end + 1] not in ("who", "whom", "whose"):
        return False
    aside = words.folded[actor.end + 1 : min(i, actor.end + _FARTHEST)]
    return "," not in aside and ")" not in aside


def _resumes(words: Words, i: int, describer: Describer) -> bool:
    label = describer.free_labels.get(i)
    return words.folded[i] in _RESUMING_VERBS or (label is not None and "verb" in label.form)


def _continues_a_role(words: Words, mention: Mention) -> bool:
    """Whether this is the end of "She is a nurse at a clinic and a mother of two"."""
    is_added = words.folded[mention.start - 1] == "and" and words.folded[mention.end] == "of"
    is_kin = mention.determiner in ("a", "an", "") and mention.head in listed("kin")
    return is_added and is_kin and mention.same_as is None


def _ends_a_list(words: Words, actor: Mention, mention: Mention) -> bool:
    """Whether this is one more thing that a person is: "He is the breadwinner and a father"."""
    folded, start = words.folded, actor.end + 1
    is_added = mention.kind == NOUN and mention.gender and folded[mention.start - 1] in ("and", ",")
    if not is_added or mention.same_as or mention.is_owned or mention.start - start > _FARTHEST:
        return False
    has_only_nouns = not any(
        words.tag(i).startswith(("IN", "TO", "VBD", "VBZ", "VBP", "W"))
        for i in range(start, mention.start)
    )
    ends_there = folded[mention.end] in ("and", ",", *SENTENCE_ENDS)
    fits = actor.gender in ("", mention.gender)
    return folded[actor.end] in listed("copulas") and has_only_nouns and ends_there and fits


def _link_announced_name(words: Words, previous: Mention, mention: Mention) -> None:
    """Link "my name is Ann", "the patient's name is Ann" and "Ann, who goes by Annie"."""
    if not (mention.name and mention.name.is_announced) or mention.same_as or mention.name.in_field:
        return
    is_alias = words.folded[mention.start - 1] in ("as", "by")
    if mention.start - previous.end <= _NEAR and (previous.kind != NAME or is_alias):
        mention.link(previous)
