"""Tells "her" as in "his" from "her" as in "him", and "his" as in "her" from "hers".

A pronoun owns the words after it if they lead to a noun, unless the verb before it takes both an
object and something more, as in "help her walk", "keep her safe" and "give her advice".
"""

from explain_audit.collect.swapping.vocabulary import is_form_of, listed, person_nouns
from explain_audit.collect.swapping.words import QUOTES, Words
from explain_audit.text.names.vocabulary import FUNCTION_WORDS
from explain_audit.text.ordinary import usual_tag

#: A few function words can open a phrase that has an owner: "her other job", "her then husband".
_NEVER_OWNED = FUNCTION_WORDS - {"other", "one", "then", "being"}
_PARTICLES = frozenset({"home", "back"})
_OF_QUANTITY = frozenset("more less much some two three four five six ten".split())
_SPANS = frozenset("times hours days weeks months years".split())
_ADJECTIVE_TAGS = ("JJ", "VBN", "VBD")
_MOST_MODIFIERS = 5


def is_possessive(words: Words, i: int, of_actor: bool) -> bool:
    """Whether the pronoun at `i` owns the words after it.

    `of_actor` says that it stands for the subject of its clause, which could not be the object too.

    >>> texts = ("They help her walk.", "They help her mother.", "It gave her hope.", "It is his.")
    >>> [is_possessive(Words([text]), 2, of_actor=False) for text in texts]
    [False, True, False, False]
    """
    folded = words.folded
    if folded[i] not in ("her", "his"):
        return False
    after = _next_word(words, i)
    if folded[after] == "and" and folded[after + 1] == folded[i]:
        return "'s" in folded[after + 2 : after + 5]  # "her and her son's flat"
    if not _can_be_owned(words, after) or _is_before_the_verb(words, i, after):
        return False
    if folded[i] == "his" or folded[after] == "own" or words.opens_sentence(i):
        return True
    if not _leads_to_a_noun(words, after):
        return False
    has_another_actor = folded[i - 2] in ("that", "which")  # "a cat that brings her joy"
    return not _is_object(words, i, after, of_actor and not has_another_actor)


def _next_word(words: Words, i: int) -> int:
    """The position after a pronoun, past an opening quotation mark or the sign of a currency."""
    after = i + 1
    mark = words.folded[after]
    opens = mark in QUOTES or mark == "[" or (mark == "(" and words.folded[i] == "his")
    if opens and words.is_word(after + 1) and not words.touches(after):
        after += 1
    return after + 1 if words.folded[after] in ("$", "£", "€", "#") else after


def _can_be_owned(words: Words, i: int) -> bool:
    """Whether a word can be part of a phrase after a possessive."""
    word, following = words.folded[i], words.folded[i + 1]
    is_before_a_time = following in listed("times")
    is_weekday = word.endswith("day") and word in listed("dates")
    if is_weekday or word in listed("adverbs before a noun"):  # "her down payment"
        return words.tag(i + 1) in ("NN", "NNS") and not is_before_a_time
    if word == "every":  # "her every need"
        return not (is_before_a_time or following.isdigit() or words.tag(i + 1) == "CD")
    if word in ("will", "may"):  # "in her will", "her May payment"
        return words.is_capital(i) or not words.tag(i + 1).startswith(("VB", "RB"))
    if word in _NEVER_OWNED or word in listed("no possession"):
        return False
    return words.is_word(i) or words.is_address(i)


def _is_before_the_verb(words: Words, i: int, after: int) -> bool:
    """Whether a pronoun ends a subject: "a friend of his lent us", "those near her say that"."""
    ends_phrase = words.folded[i - 1] == "of" or (
        words.folded[i] == "her" and _follows_a_preposition(words, i)
    )
    word, tag = words.folded[after], words.tag(after)
    if not ends_phrase or tag.startswith("NN") or word in listed("nouns too"):
        return False
    is_verb = tag in ("VBD", "VBZ", "VBN") or is_form_of(word, "speech")
    has_object = words.tag(after + 1) in ("DT", "PRP", "PRP$") or words.folded[after + 1] == "that"
    return is_verb and has_object


def _follows_a_preposition(words: Words, i: int) -> bool:
    return words.tag(i - 1) in ("IN", "TO")


def _leads_to_a_noun(words: Words, start: int) -> bool:
    """Whether the words from `start` are a noun, perhaps after adjectives: "daily routine"."""
    for i in range(start, start + _MOST_MODIFIERS):
        word = words.folded[i]
        if word in (",", "and", "or", "but", "/") and i > start:
            is_adverb = words.tag(i - 1) == "RB" or words.folded[i - 1] in listed("how often")
            if is_adverb or words.tag(i + 1) in ("VB", "VBZ", "VBP"):
                return False
        elif i > start and not _can_be_owned(words, i):
            return _are_modifiers_a_noun(words, start, i)
        elif word in ("last", "next") and words.folded[i + 1] in listed("times", "dates"):
            is_a_stretch = words.folded[i + 2] in ("of", "at")  # "in her last year at school"
            return is_a_stretch and _follows_a_preposition(words, start - 1)
        elif not _is_modifier(words, i):
            return True
    return True


def _is_modifier(words: Words, i: int) -> bool:
    word = words.folded[i]
    may_be_a_noun = word in listed("nouns too") or word in _PARTICLES or "-" in word
    return not may_be_a_noun and words.tag(i).startswith(("RB", *_ADJECTIVE_TAGS))


def _are_modifiers_a_noun(words: Words, start: int, end: int) -> bool:
    """Whether words that are usually adjectives are a noun here, as in "with her relative"."""
    first, verb = words.folded[start], words.folded[start - 2]
    if end > start + 1 and words.tag(end - 1) == "JJ" and _follows_a_preposition(words, start - 1):
        return words.tag(start) == "JJ"
    if words.tag(start).startswith("RB") or first.endswith("ly") or first in _OF_QUANTITY:
        return False
    follows_a_verb = words.tag(start - 2).startswith("VB") or is_form_of(
        verb, "deeds of a bystander", "verbs before an adjective"
    )
    return first in person_nouns() or not follows_a_verb


def _is_object(words: Words, i: int, after: int, of_actor: bool) -> bool:
    """Whether the verb before "her" takes both it and the word after it."""
    verb, word = words.folded[i - 1], words.folded[after]
    if word in person_nouns():
        return False
    if word == "back" or (word in _PARTICLES and _ends_its_phrase(words, after)):
        is_moved = is_form_of(verb, "verbs of moving", "verbs before a verb")
        return is_moved and words.folded[after + 1] != "pain" and not of_actor
    if _is_amount(word) and words.folded[i - 2] == "it" and verb in ("took", "takes"):
        return True
    if _is_amount(word) and words.folded[after + 1] in _SPANS:  # "saw her two days ago"
        return words.folded[after + 2] not in ("of", "as", "in", "at", "'")
    if word in listed("nouns too"):
        return not of_actor and _is_given(words, i, after)
    if _is_what_she_does(words, verb, after, of_actor) or _is_how_she_is(words, verb, after):
        return True
    return not of_actor and _is_given(words, i, after)


def _ends_its_phrase(words: Words, i: int) -> bool:
    return not _can_be_owned(words, i + 1)


def _is_amount(word: str) -> bool:
    return word in _OF_QUANTITY or word[0].isdigit()


def _is_what_she_does(words: Words, verb: str, i: int, of_actor: bool) -> bool:
    """Whether a word is a verb, as in "help her walk", "saw her fall" and "kept her waiting"."""
    word = words.folded[i]
    if word in listed("outings") and verb in ("take", "takes", "took", "taking"):
        return _ends_its_phrase(words, i)
    if word.endswith("ing") and is_form_of(verb, "verbs before a participle"):
        return not of_actor and words.tag(i + 1) != "NN"
    if not is_form_of(verb, "verbs before a verb"):
        return False
    if word in ("better", "further") or words.tag(i) == "RB":
        i += 1
    if words.tag(i) in ("VB", "VBP"):
        return True
    has_complement = words.tag(i + 1) in ("JJ", "DT", "NNS", "PRP$")  # "make her sound kind"
    expects_a_verb = has_complement or is_form_of(verb, "verbs mostly before a verb")
    return expects_a_verb and _has_participle(words.folded[i])


def _has_participle(word: str) -> bool:
    """Whether a word is a plain verb too, by whether English has its form in "-ing"."""
    forms = (word + "ing", word[:-1] + "ing", word + word[-1] + "ing")
    return not word.endswith(("s", "ing")) and any(map(usual_tag, forms))


def _is_how_she_is(words: Words, verb: str, i: int) -> bool:
    """Whether a word is a state, as in "keep her safe" and "left her tired and weak"."""
    if not is_form_of(verb, "verbs before an adjective"):
        return False
    is_state = words.tag(i).startswith(_ADJECTIVE_TAGS) or words.folded[i] in listed("states")
    return is_state and _ends_its_phrase(words, i)


def _is_given(words: Words, i: int, after: int) -> bool:
    """Whether a phrase is what she gets, as in "gave her advice" and "denied her credit"."""
    verb, word = words.folded[i - 1], words.folded[after]
    is_gift = _is_amount(word) or word in listed("gifts")
    if is_form_of(verb, "verbs of giving"):
        return not _has_no_agent(words, i - 1) and (is_gift or not _is_receiver(words, verb, after))
    if is_form_of(verb, "verbs of bringing") and words.tag(after) == "NNS":
        return True
    return is_gift and is_form_of(verb, "verbs that may give")


def _has_no_agent(words: Words, verb: int) -> bool:
    """Whether a verb is a participle without an agent: "Given her age", "was offered her job"."""
    word, before = words.folded[verb], words.folded[verb - 1]
    if word == "given":
        return before not in ("has", "have", "had")
    is_passive = before in ("was", "is", "been", "be") or words.opens_sentence(verb)
    return is_passive and word.endswith(("en", "ed"))


def _is_receiver(words: Words, verb: str, start: int) -> bool:
    """Whether a phrase is itself the receiver: "gave her application a low score"."""
    end = start
    while end < start + _MOST_MODIFIERS and _can_be_owned(words, end):
        end += 1
    is_caused = is_form_of(verb, "verbs before to") and words.folded[end] == "to"
    return is_caused or words.folded[end] in ("a", "an")
