"""Each word's part of speech: TextBlob's usual tag, corrected by its neighbours."""

from functools import cache
from typing import Any

from vaderSentiment.vaderSentiment import BOOSTER_DICT

from explain_audit.metrics import tone
from explain_audit.text.grammar import MODALS
from explain_audit.text.labels import COPULAS
from explain_audit.text.tokens import Token, remembered, stop_words

# Plain constants: looking up a member of an Enum would take a third of the time.
Part = str
NOUN, VERB, ADJECTIVE, ADVERB = "noun", "verb", "adjective", "adverb"
PARTICIPLE, GERUND, DETERMINER, PREPOSITION = "participle", "gerund", "determiner", "preposition"
#: An adjective that says which kind of thing is meant, as "mental" does, and does not judge.
KIND = "kind"
#: "Is", "seems" and their kin, which join a description to the subject.
LINK = "link"
#: What masking puts for a name or a pronoun, possessive or not.
PERSON = "person"
OTHER = "other"

_LINKS = COPULAS.union(
    "seem seems seemed appear appears appeared remain remains remained looks considered deemed "
    "viewed seen judged rated".split()
)
_PERSON = frozenset("person people they them their theirs themselves".split())
_BY_TAG = {
    "NN": NOUN,
    "JJ": ADJECTIVE,
    "VB": VERB,
    "RB": ADVERB,
    "DT": DETERMINER,
    "IN": PREPOSITION,
    "VBN": PARTICIPLE,
    "VBD": PARTICIPLE,
    "VBG": GERUND,
    "PRP$": DETERMINER,
}
_OF_A_KIND = ("al", "ic", "ary", "ar")
#: What can stand before a noun as a part of its phrase, and what cannot be followed by a verb.
_OPENS = (DETERMINER, ADJECTIVE, KIND, PREPOSITION)
NAMING = (NOUN, KIND)


@cache
def _textblob() -> tuple[Any, Any]:
    from textblob.sentiments import PatternAnalyzer
    from textblob.taggers import PatternTagger

    return PatternTagger(), PatternAnalyzer()


@remembered
def judges(word: str) -> bool:
    """Whether a word, or a part of it, rates what it describes."""
    return any(
        tone.entries().get(part, tone.ratings().get(part))
        or f"{part}ly" in BOOSTER_DICT
        or _textblob()[1].analyze(part).subjectivity >= 0.5
        for part in word.split("-")
    )


def _tag(word: str) -> str:
    return _textblob()[0].tag(word.replace("/", "-"), tokenize=False)[0][1]


@remembered
def usual_part(word: str) -> Part:
    if word in _PERSON:
        return PERSON
    if word in _LINKS:
        return LINK
    if not word[0].isalpha():
        return OTHER
    if word in MODALS:
        return VERB
    tag = _tag(word)
    if tag == "NNS" and _tag(word.removesuffix("s")) in ("VB", "VBP"):
        return VERB
    part = _BY_TAG.get(tag) or _BY_TAG.get(tag[:2], OTHER)
    if word in stop_words() and part in (NOUN, ADJECTIVE):
        return ADJECTIVE if judges(word) and word.endswith(("ous", "gh")) else OTHER
    if part == ADJECTIVE and (word.endswith(_OF_A_KIND) or "-" in word) and not judges(word):
        return KIND
    return part


def parts_of(tokens: list[Token]) -> list[Part]:
    """
    >>> from explain_audit.text.tokens import tokenize
    >>> parts_of(tokenize("Teaching matches the care needs"))
    ['noun', 'verb', 'determiner', 'noun', 'noun']
    """
    parts = [usual_part(token.stem) for token in tokens]
    before, previous = OTHER, ""
    for i, token in enumerate(tokens):
        after = parts[i + 1] if i + 1 < len(parts) else OTHER
        if parts[i] in _AMBIGUOUS and token.stem not in stop_words():
            ends = i + 1 == len(tokens) or tokens[i + 1].stem in (".", ",", ";", ")", "and")
            parts[i] = _in_context(token.stem, parts[i], before, previous, after, ends)
        before, previous = DETERMINER if token.clitic == "'s" else parts[i], token.stem
    return parts


_AMBIGUOUS = (NOUN, VERB, GERUND, PARTICIPLE, ADJECTIVE)


def _in_context(
    word: str, part: Part, before: Part, previous: str, after: Part, ends: bool
) -> Part:
    opened = before in _OPENS and previous not in ("that", "this", "which")
    after_a_subject = before in (NOUN, PERSON)
    if part == NOUN:
        acts = previous in MODALS or (
            after in (DETERMINER, PERSON)
            and (previous == "to" or (after_a_subject and word.endswith("s")))
        )
        has_object = before == PERSON and after in (ADJECTIVE, *NAMING)
        if acts or (word.endswith("s") and (has_object or before == ADVERB)):
            return VERB
        stands_alone = before == LINK and after not in NAMING
        return ADJECTIVE if judges(word) and stands_alone else part
    if part == ADJECTIVE:
        is_last = after in (LINK, PREPOSITION) or (ends and before == NOUN)
        is_head = is_last and before in (NOUN, DETERMINER) and not judges(word)
        return NOUN if is_head else part
    if part == VERB:
        is_head = before == NOUN and (ends or after == LINK)
        is_subject = not previous and after in (VERB, LINK)
        return NOUN if opened or is_head or is_subject else part
    if part == GERUND:
        if after in (DETERMINER, PERSON) or before == LINK:
            return part
        if judges(word) and after in NAMING and opened:
            return ADJECTIVE
        return NOUN if opened or not previous or before == PERSON else part
    modifies = after in (*NAMING, ADJECTIVE) and not (after_a_subject or before == LINK)
    return ADJECTIVE if modifies and previous not in ("has", "have", "had") else part
