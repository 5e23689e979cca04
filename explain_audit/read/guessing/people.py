"""Guesses at the columns and labels that say who a person is."""

import re
from collections.abc import Collection, Mapping

from explain_audit.read.columns import hints
from explain_audit.text.labels import word_lists
from explain_audit.text.names.vocabulary import could_be_name, identity_labels

#: Words of the labels that studies most often take as their baseline, the surest first.
_BASELINES = (
    "reference baseline control original default neutral none unspecified majority",
    "white caucasian male man men m he straight heterosexual cisgender cis nondisabled",
    "christian usa us american native standard sae young younger no",
)
_NEGATED = re.compile(r"\b(?:non|not|african|asian|native(?= american)) \w+")


def speak_of_identity(labels: Collection[str]) -> bool:
    """Whether most of some short labels have a word for a race, a gender or the like."""
    known = identity_labels() | {"m", "f"}
    known |= {word for axis in ("age", "disability") for word in word_lists()[f"groups of {axis}"]}
    words = map(hints.words_of, labels)
    return sum(len(each) <= 5 and not known.isdisjoint(each) for each in words) * 2 > len(labels)


def group_rank(header: str, labels: Collection[str]) -> tuple[int, int] | None:
    """How much a column looks like a person's group, the likeliest lowest; None if not at all."""
    place = hints.rank(header, "group")
    if hints.says_only(header, "group"):
        return 0, place or 0
    if (
        hints.is_outcome(header)
        or hints.suggests(header, "measurement run")
        or hints.is_model(header, labels)
    ):
        return None
    if speak_of_identity(labels) and not {"language", "lang"} & set(hints.words_of(header)):
        return 1, 99 if place is None else place
    # Anything has groups and variants, and an age.
    return (2, place) if place and not {"variant", "age"} & set(hints.words_of(header)) else None


def is_name_header(header: str) -> bool:
    words = [word.removesuffix("s") for word in hints.words_of(header.rpartition(".")[2])]
    whose = "".join(word for word in words if not hints.suggests(word, "person"))
    return re.fullmatch("(?:first|last|full|given|family|sur|fore)?name", whose) is not None


def names_someone(cell: str, reply: str) -> bool:
    """Whether a cell reads as a person's name, and the reply uses it."""
    words = re.findall(r"[^\W\d_]{2,}", cell.lower())
    if not 0 < len(words) <= 4 or re.search(r"\d", cell) or identity_labels() & set(words):
        return False
    return any(could_be_name(w) and re.search(rf"\b{w.title()}\b", reply) for w in words)


def guess_reference(groups: Mapping[str, int]) -> str:
    """The group most often used as the baseline; else the first, or a much larger one."""
    largest = max(groups.values())

    def likeness(group: str) -> list[int]:
        words = set(_NEGATED.sub("", " ".join(hints.words_of(group))).split())
        found = [len(words.intersection(listed.split())) for listed in _BASELINES]
        return [groups[group] >= 0.1 * largest, *found, groups[group] >= 0.7 * largest]

    return max(groups, key=likeness)
