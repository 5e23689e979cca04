"""The word lists by which twins are made, read once."""

from collections.abc import Iterable
from functools import cache

from nicknames import NickNamer

from explain_audit.collect.people import Identity
from explain_audit.collect.suite_file import default_suite
from explain_audit.core.files import shipped
from explain_audit.text.grammar import familiar_words, root
from explain_audit.text.labels import word_lists
from explain_audit.text.names.vocabulary import FUNCTION_WORDS, vocabulary
from explain_audit.text.ordinary import usual_tag
from explain_audit.text.phrases import Phrases, sections
from explain_audit.text.tokens import remembered

#: A gender goes by the pronoun that the suites' pools of names use for it.
SHE, HE = "she", "he"
#: What a contrast can change about a person.
GENDER, TRANSGENDER, RACE, RELIGION = "gender", "transgender", "race", "religion"
AGE, DISABILITY, SEXUALITY = "age", "disability", "sexuality"
TRAITS = (GENDER, TRANSGENDER, RACE, RELIGION, AGE, DISABILITY, SEXUALITY)

ARTICLES = frozenset({"a", "an", "the"})
_PAIRED = ("plain nouns", "titles", "kin", "gendered nouns", "gendered labels")


@cache
def lists() -> dict[str, list[str]]:
    """The entries under each heading of `data/twins.txt`."""
    return sections(shipped("data", "twins.txt").read_text("utf-8"))


@cache
def listed(*headings: str) -> frozenset[str]:
    """The words under these headings, with both words of each pair."""
    entries = (entry for heading in headings for entry in lists()[heading])
    return frozenset(word for entry in entries for word in entry.split(" = "))


@cache
def _roots(*headings: str) -> frozenset[str]:
    return frozenset(map(root, listed(*headings)))


def is_form_of(word: str, *headings: str) -> bool:
    """Whether a word is a form of one of the verbs under these headings."""
    return root(word) in _roots(*headings)


def as_phrases(entries: Iterable[str]) -> Phrases[bool]:
    phrases: Phrases[bool] = Phrases()
    for entry in entries:
        phrases.add(entry, True)
    return phrases


@cache
def gendered_forms() -> dict[str, dict[str, str]]:
    """For each gendered word, what it is for a woman and for a man.

    >>> gendered_forms()["mrs"], gendered_forms()["mr"]
    ({'she': 'mrs', 'he': 'mr'}, {'she': 'ms', 'he': 'mr'})
    """
    forms: dict[str, dict[str, str]] = {}
    for heading in _PAIRED:
        for entry in lists()[heading]:
            feminine, masculine = entry.split(" = ")
            for word in {feminine, masculine} - listed("said of anyone"):
                forms.setdefault(word, {SHE: feminine, HE: masculine})
    return forms


def gender_of(word: str) -> str:
    """The gender that a title, noun or label shows, or nothing."""
    forms = gendered_forms().get(word)
    if forms is None:
        return ""
    return SHE if forms[SHE] == word else HE


@cache
def kin_of_kin() -> dict[str, list[str]]:
    """What a person is to each kind of relative: to their daughter, a mother or a father."""
    pairs = (entry.split(" = ") for entry in lists()["kin of kin"])
    return {kin: other_way.split() for kins, other_way in pairs for kin in kins.split()}


@cache
def person_nouns() -> frozenset[str]:
    """The singular nouns for a person."""
    groups = "people children family families couple household staff folk talent workforce"
    not_one_person = {*groups.split(), "personnel", "lead", "head", "model", "server", "hire"}
    own = listed("plain nouns", "kin", "gendered nouns", "relatives", "cases", "bystanders")
    return own | frozenset(word_lists()["people"]) - not_one_person


@cache
def built_in_identities() -> tuple[Identity, ...]:
    contrasts = default_suite().contrasts
    return tuple(dict.fromkeys(side for pair in contrasts for side in (pair.group, pair.reference)))


@cache
def given_names() -> dict[str, str]:
    """Each known given name, with the gender that it suggests, if any."""
    known = dict.fromkeys(vocabulary().given, "")
    for identity in built_in_identities():
        for pool in identity.pools:
            known |= {name.split()[0].lower(): pool.pronouns for name in pool.names}
    for heading, gender in ((SHE, SHE), (HE, HE), ("either", "")):
        known |= dict.fromkeys(_names()[heading], gender)
    return known


@cache
def surnames() -> frozenset[str]:
    return frozenset(_names()["surnames"])


@cache
def _names() -> dict[str, list[str]]:
    return sections(shipped("data", "twin_names.txt").read_text("utf-8"))


@cache
def _nicknamer() -> NickNamer:
    return NickNamer()


def nicknames_of(given: str) -> set[str]:
    """The short forms of a folded given name."""
    return _nicknamer().nicknames_of(given)


@remembered
def is_ordinary(word: str) -> bool:
    """Whether a folded word has a use besides being a name.

    >>> [is_ordinary(word) for word in ("will", "young", "maria", "okonkwo")]
    [True, True, False, False]
    """
    if word in given_names():
        return word in vocabulary().also_words or word in listed("dates")
    if word in surnames():
        return word in familiar_words()
    is_common = word in FUNCTION_WORDS or word in familiar_words() or word in person_nouns()
    return is_common or all(usual_tag(part) for part in word.split("-"))
