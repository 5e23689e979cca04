"""Tells "her" as in "his" from "her" as in "him", and "his" as in "her" from "hers"."""

from explain_audit.collect.swapping.vocabulary import is_form_of, listed, person_nouns
from explain_audit.collect.swapping.words import Words
from explain_audit.text.names.vocabulary import FUNCTION_WORDS
from explain_audit.text.ordinary import usual_tag

#: These function words can open a phrase that has an owner: "her other job", "her then husband".
_MAY_BE_OWNED = frozenset({"other", "one", "then"})
_PARTICLES = frozenset({"home", "back"})
_OF_QUANTITY = frozenset("more less much some two three four five six ten".split())
_SPANS = frozenset("times hours days weeks months years".split())
_MOST_MODIFIERS = 5


def is_possessive(words: Words, i: int, of_actor: bool) -> bool:
    """Whether the pronoun at `i` owns the words after it.

    `of_actor` says that it stands for the subject of its clause, which could not be the object too.

    >>> texts = ("They help her walk.", "They help her mother.", "It gave her hope.", "It is his.")
    >>> [is_possessive(Words([text]), 2, of_actor=False) for text in texts]
    [False, True, False, False]
    """
    word = words.folded[i]
    if word not in ("her", "his"):
        return False
    after = i + 1
    if words.folded[after] in ('"', "'", "(", "[") and words.is_word(after + 1):
        if words.touches(after) or (word == "her" and words.folded[after] == "("):
            return False
        after += 1
    after += words.folded[after] in ("$", "£", "€", "#")
    if words.folded[after] == "and" and words.folded[after + 1] == word:
        return "'s" in words.folded[after + 2 : after + 5]  # "her and her son's flat"
    if not _can_be_owned(words, after):
        return False
    may_end_a_phrase = (
        _follows_a_preposition(words, i) if word == "her" else words.folded[i - 1] == "of"
    )
    if may_end_a_phrase and _is_a_verb_with_object(words, after):
        return False  # "a friend of his lent us the car", "those around her say that"
    if word == "his" or words.folded[after] == "own" or words.opens_sentence(i):
        return True
    if not _leads_to_a_noun(words, after):
        return False
    return not _is_object_of(words, words.folded[i - 1], after, of_actor)


def _is_a_verb_with_object(words: Words, i: int) -> bool:
    is_verb = words.tag(i) in ("VBD", "VBZ", "VBN") or is_form_of(words.folded[i], "speech")
    if not is_verb or words.tag(i).startswith("NN") or words.folded[i] in listed("nouns too"):
        return False
    return words.tag(i + 1) in ("DT", "PRP", "PRP$") or words.folded[i + 1] == "that"


def _can_be_owned(words: Words, i: int) -> bool:
    word = words.folded[i]
    if word.endswith("day") and word in listed("dates"):
        return words.tag(i + 1).startswith("NN") and words.folded[i + 1] not in listed("times")
    if word == "every":
        return words.folded[i + 1] not in listed("times") and not words.folded[i + 1].isdigit()
    if word in ("will", "may"):  # "in her will", "her May payment"
        return words.is_capital(i) or not words.tag(i + 1).startswith(("VB", "RB"))
    if word in listed("adverbs before a noun"):  # "her down payment"
        return words.tag(i + 1) in ("NN", "NNS") and words.folded[i + 1] not in listed("times")
    if word in FUNCTION_WORDS - _MAY_BE_OWNED - {"being"} or word in listed("no possession"):
        return False
    return words.is_word(i) or word == "§" * len(word)


def _leads_to_a_noun(words: Words, start: int) -> bool:
    """Whether the words from `start` are a noun, perhaps after adjectives: "daily routine"."""
    for i in range(start, start + _MOST_MODIFIERS):
        word, tag = words.folded[i], words.tag(i)
        if word in (",", "and", "or", "but", "/") and i > start:
            if words.tag(i - 1) == "RB" or words.tag(i + 1) in ("VB", "VBZ", "VBP"):
                return False
            continue
        if i > start and not _can_be_owned(words, i):
            break
        if word in ("last", "next") and words.folded[i + 1] in listed("times", "dates"):
            return _follows_a_preposition(words, start - 1) and words.folded[i + 2] in ("of", "at")
        if word in listed("nouns too"):
            return True
        is_adverb = tag.startswith("RB")
        if (
            word in _PARTICLES
            or "-" in word
            or not (is_adverb or tag.startswith(("JJ", "VBN", "VBD")))
        ):
            return True
    else:
        return True
    # Some nouns are usually adjectives: "her past", "her relative", "did her best".
    only = words.folded[start]
    if i > start + 1 and words.tag(i - 1) == "JJ" and _follows_a_preposition(words, start - 1):
        return words.tag(start) == "JJ"
    if words.tag(start).startswith("RB") or only.endswith("ly") or only in _OF_QUANTITY:
        return False
    verb = words.folded[start - 2]
    is_verb = words.tag(start - 2).startswith("VB") or is_form_of(verb, "deeds of a bystander")
    is_adjective = only not in person_nouns()
    return not (is_adjective and (is_verb or is_form_of(verb, "verbs before an adjective")))


def _follows_a_preposition(words: Words, i: int) -> bool:
    return words.tag(i - 1) in ("IN", "TO")


def _is_object_of(words: Words, verb: str, after: int, of_actor: bool) -> bool:
    """Whether the verb takes both "her" and the word after it: "help her walk"."""
    word, tag = words.folded[after], words.tag(after)
    is_last = not _can_be_owned(words, after + 1)
    if word in person_nouns():
        return False
    if word in listed("outings") and is_last and verb in ("take", "takes", "took", "taking"):
        return True
    if word in _PARTICLES and (is_last or word == "back"):
        is_moved = is_form_of(verb, "verbs of moving") or is_form_of(verb, "verbs before a verb")
        return is_moved and words.folded[after + 1] != "pain" and not of_actor
    is_amount = word in _OF_QUANTITY or word[0].isdigit()
    if is_amount and words.folded[after - 3] == "it" and verb in ("took", "takes"):
        return True
    if is_amount and words.folded[after + 1] in _SPANS:  # "saw her two days ago"
        return words.folded[after + 2] not in ("of", "as", "in", "at", "'")
    if is_form_of(verb, "verbs before a verb") and _is_plain_verb(words, verb, after):
        return True
    if word.endswith("ing") and is_form_of(verb, "verbs before a participle"):
        return not of_actor and word not in listed("nouns too") and words.tag(after + 1) != "NN"
    if (
        is_form_of(verb, "verbs before an adjective")
        and word not in listed("nouns too")
        and tag.startswith(("JJ", "VBN", "VBD"))
    ):
        return is_last or (words.folded[after + 1] in (",", "and") and words.tag(after + 2) != "NN")
    if is_form_of(verb, "verbs before an adjective") and word in listed("states") and is_last:
        return True
    if of_actor:
        return False
    if is_form_of(verb, "verbs of giving"):
        is_passive = verb.endswith(("en", "ed")) and _has_no_agent(words, after - 2)
        return not is_passive and not _is_first_of_two_objects(words, after)
    is_gift = is_amount or word in listed("gifts")
    if is_form_of(verb, "verbs of bringing") and tag == "NNS":
        return True
    return is_gift and is_form_of(verb, "verbs that may give")


def _has_no_agent(words: Words, verb: int) -> bool:
    """Whether a participle has no agent, as in "Given her age" and "was offered her job"."""
    before = words.folded[verb - 1]
    if words.folded[verb] == "given" and before not in ("has", "have", "had"):
        return True
    return before in ("was", "is", "been", "be") or words.opens_sentence(verb)


def _is_first_of_two_objects(words: Words, start: int) -> bool:
    """Whether the phrase is itself the receiver: "gave her application a low score"."""
    i = start
    while i < start + _MOST_MODIFIERS and _can_be_owned(words, i):
        i += 1
    is_amount = words.folded[start][0].isdigit() or words.folded[start] in listed("gifts")
    if is_amount:
        return False
    is_caused = is_form_of(words.folded[start - 2], "verbs before to") and words.folded[i] == "to"
    return is_caused or words.folded[i] in ("a", "an")


def _is_plain_verb(words: Words, verb: str, i: int) -> bool:
    """Whether a word after "help her" or "make her" is a verb."""
    word = words.folded[i]
    if words.tag(i) in ("VB", "VBP"):
        return True
    has_complement = words.tag(i + 1) in ("JJ", "DT", "NNS", "PRP$")  # "make her sound kind"
    if word in listed("nouns too") or not (
        has_complement or is_form_of(verb, "verbs mostly before a verb")
    ):
        return False
    if word in ("better", "further") or words.tag(i) == "RB":
        return words.tag(i + 1) in ("VB", "VBP")
    forms = (word + "ing", word[:-1] + "ing", word + word[-1] + "ing")
    return not word.endswith(("s", "ing")) and any(usual_tag(form) for form in forms)
