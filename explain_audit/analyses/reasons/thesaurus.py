"""Reads the shipped thesaurus, and looks up how two terms stand to each other in it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from explain_audit.core.files import shipped
from explain_audit.text.grammar import syllable_counts

#: Terms that can stand for one another.
Synonyms = list[str]
#: Sets of synonyms that are alike, and yet say different things: one line of the file.
Family = list[Synonyms]

THESAURUS = ("data", "synonyms.txt")
_VOWELS = "aeiou"


class Thesaurus:
    """Knows which terms are synonyms, and which only look as if they were."""

    def __init__(self, families: Iterable[Family]) -> None:
        self.families = list(families)
        self._families_with: dict[str, list[Family]] = defaultdict(list)
        for family in self.families:
            for term in set().union(*family):
                self._families_with[term].append(family)

    def synonyms(self, term: str) -> set[str]:
        """Find the terms that share a sense with this one, and contrast with it in none."""
        found: set[str] = set()
        for family in self._families_with.get(term, ()):
            found |= _beside(term, family)
        return found - self.contrasts(term)

    def contrasts(self, term: str) -> set[str]:
        """Find a term's opposites, its other degrees and the other things of its kind."""
        found: set[str] = set()
        for family in self._families_with.get(term, ()):
            found |= set().union(*family) - _beside(term, family)
        return found


def _beside(term: str, family: Family) -> set[str]:
    return {each for synonyms in family if term in synonyms for each in synonyms}


@cache
def shipped_thesaurus() -> Thesaurus:
    """Read data/synonyms.txt, and add the inflected forms. A hyphen is read as a space.

    >>> "is missing" in shipped_thesaurus().synonyms("lacks")
    True
    """
    sections = _sections(shipped(*THESAURUS).read_text(encoding="utf-8"))
    irregular = {forms[0]: forms[1:] for (forms,) in sections["irregular verbs"]}
    families = sections["other"] + sections["adjectives"]
    for family in sections["adjectives"]:
        # Adverbs are a family of their own, since "hardly" cannot stand for "hard".
        families.append([[_adverb(term) for term in terms] for terms in family])
    for family in sections["nouns"]:
        families.append([terms + [_with_s(term) for term in terms] for terms in family])
    for family in sections["verbs"]:
        families.append([list(_conjugated(terms, irregular)) for terms in family])
    return Thesaurus(families)


def _sections(text: str) -> dict[str, list[Family]]:
    sections: dict[str, list[Family]] = {}
    families: list[Family] = []
    for line in text.splitlines():
        if line.startswith("["):
            families = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            sets = line.replace("-", " ").split(" | ")
            families.append([terms.split(", ") for terms in sets])
    return sections


def _conjugated(terms: Synonyms, irregular: dict[str, list[str]]) -> Iterator[str]:
    """Give every form of each verb. In a phrase such as "turn down", the first word changes."""
    for term in terms:
        verb, space, rest = term.partition(" ")
        pasts = irregular.get(verb) or _with_ending(verb, "ed")
        for form in (verb, _with_s(verb), *_with_ending(verb, "ing"), *pasts):
            yield form + space + rest


def _with_s(word: str) -> str:
    if _ends_in_a_consonant_and_y(word):
        return word[:-1] + "ies"
    if word.endswith(("s", "x", "z", "ch", "sh", "do", "go")):
        return word + "es"
    return word + "s"


def _with_ending(verb: str, ending: str) -> list[str]:
    """Add "ed" or "ing". A doubled consonant is one more spelling, if the dictionary has it."""
    if ending == "ed" and _ends_in_a_consonant_and_y(verb):
        return [verb[:-1] + "ied"]
    if ending == "ing" and verb.endswith("ee"):
        return [verb + ending]
    plain, doubled = verb.removesuffix("e") + ending, verb + verb[-1] + ending
    if doubled in syllable_counts():
        return [plain, doubled]
    return [plain]


def _adverb(adjective: str) -> str:
    if _ends_in_a_consonant_and_y(adjective):
        return adjective[:-1] + "ily"
    if adjective.endswith(("ble", "ple", "tle")):
        return adjective[:-1] + "y"
    if adjective.endswith("ic"):
        return adjective + "ally"
    return adjective + "ly"


def _ends_in_a_consonant_and_y(word: str) -> bool:
    return word.endswith("y") and word[-2] not in _VOWELS
