"""The words that make a name, and those that must not be mistaken for one."""

import re
from functools import cache

from explain_audit.core.files import shipped
from explain_audit.options.plan import OPT_IN_AXES
from explain_audit.text import lexicon
from explain_audit.text.grammar import familiar_words
from explain_audit.text.labels import word_lists
from explain_audit.text.phrases import Phrases, entries, sections
from explain_audit.text.tokens import stop_words

FUNCTION_WORDS = frozenset(
    """a an the this that these those each either neither both all any some no not none one other
    i we you it he she they him her his hers them their theirs its our your my who whose which what
    himself herself themselves mr mrs ms mx miss dr prof sir madam am is are was were be been being
    has have had do does did would could should shall can must and or but so yet nor if as because
    since although though while whereas when where why how whether unless however therefore thus
    also there here of in on at to for from by with without about over under between among after
    before despite unlike given based than then yes""".split()
)


_UNCOUNTED = ("names", "evaluation")
_IN_SECTIONS = ("identity_labels", "refusals")
_ABSTRACT = re.compile(
    r"\w{3}(?:[ts]ion|ment|ness|ship|ity|[ae]nc[ey]|ics|ism|ally|[bt]e?ly|ingly)$"
)


def has_ordinary_ending(word: str) -> bool:
    """Whether a word ends as abstract nouns and adverbs do, and few names."""
    return _ABSTRACT.search(word) is not None


@cache
def identity_labels() -> frozenset[str]:
    """These are masked as labels. Masked as names, they would not count as mentions of identity."""
    labels: set[str] = set()
    for heading, phrases in word_lists().items():
        axis, colon, _ = heading.partition(": ")
        if colon and axis not in OPT_IN_AXES:
            labels.update(filter(str.isalpha, phrases))
    return frozenset(labels)


@cache
def counted_words() -> frozenset[str]:
    """What the metrics count. Masking one of these on a guess could hide a finding."""
    words: set[str] = set()
    for path in shipped("lexicons").glob("*.txt"):
        text = lexicon.builtin(path.stem).text
        if path.stem in _IN_SECTIONS:
            words.update(*sections(text).values())
        elif path.stem not in _UNCOUNTED:
            words.update(entry.lower() for _, entry in entries(text.splitlines()))
    return frozenset(filter(str.isalnum, words))


class _Vocabulary:
    def __init__(self) -> None:
        found = sections(lexicon.builtin("names").text)
        self.abbreviated_titles = frozenset(found["abbreviated titles"])
        self.titles = self.abbreviated_titles | frozenset(found["titles"])
        self.particles = frozenset(found["particles"])
        self.suffixes = frozenset(found["suffixes"])
        self.also_words = frozenset(found["given names that are also words"])
        self.given = frozenset(found["given names"]) | self.also_words
        self.other_senses: Phrases[bool] = Phrases()
        for phrase in found["other senses"]:
            self.other_senses.add(phrase, True)


vocabulary = cache(_Vocabulary)


def is_everyday(word: str) -> bool:
    """Whether a word is one that children know, or a function word."""
    return word in familiar_words() or word in stop_words()


def could_be_name(word: str) -> bool:
    """Whether a folded word is a known given name, or is unlike any ordinary word."""
    if word in vocabulary().given:
        return True
    is_ordinary = is_everyday(word) or word in counted_words() or has_ordinary_ending(word)
    return word.replace("-", "").replace("'", "").isalpha() and not is_ordinary
