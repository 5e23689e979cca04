"""Turns a group's label into words for the people in it: `female` into "women"."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from explain_audit.core.rows import JOINER
from explain_audit.text.axes import audited_axes
from explain_audit.text.labels import word_lists
from explain_audit.text.tokens import fold
from explain_audit.wording.figures import FEW, clip, series

_SEXES = dict.fromkeys(("female", "females", "woman", "women"), "women")
_SEXES |= dict.fromkeys(("male", "males", "man", "men"), "men")
_INITIALS = {"f": "women", "m": "men"}
#: Columns whose name says nothing about the people, so that their labels must.
_GENERIC = frozenset("group variant identity demographic persona condition cohort label".split())
_A_DEGREE = re.compile(r"(?!no |some |less |below )[^aeio].* (degree|diploma)( or \w+)?")
_FLAGS = frozenset("0 1 true false yes no y n".split())
_CAPITALISED = ("race", "ethnicity", "nationality", "religion")
_COMMON_WORDS = frozenset(
    "minority majority biracial multiracial atheist agnostic secular religious immigrant".split()
)
_DESCRIBING = ("adjective", "contextual", "nationality")


def people_of(labels: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
    """Name the people of each label. A label is read as an identity only if its column allows it.

    >>> people_of(["black_female", "white male"], ["group"])
    {'black_female': 'Black women', 'white male': 'White men'}
    >>> people_of(["F", "M"], ["sex"])["F"], people_of(["black", "white"], ["car"])["black"]
    ('women', 'people whose car is black')
    """
    is_about_identity = all(audited_axes((), [column], ()) for column in columns)
    is_generic = all(_words(column) <= _GENERIC for column in columns)
    is_of_sex = any({"sex", "gender"} & _words(column) for column in columns)
    has_initials = is_of_sex or set(map(fold, labels)) == set(_INITIALS)
    read = {label: _as_identity(label, has_initials) for label in labels}
    if not (is_about_identity or (is_generic and all(read.values()))):
        read = dict.fromkeys(labels, "")
    named = {label: read[label] or _by_column(label, columns) for label in labels}
    if len(set(named.values())) < len(named):  # as with the labels "F" and "female"
        return {label: _by_column(label, columns) for label in labels}
    return named


def together(names: Iterable[str]) -> str:
    """Name several groups at once. A long list is cut short.

    >>> together(["Black people", "Asian people", "Black people"])
    'Black and Asian people'
    """
    distinct = list(dict.fromkeys(names))
    nouns = {name.rpartition(" ")[2] for name in distinct}
    if len(distinct) > FEW:
        return f"{', '.join(distinct[: FEW - 1])} and {len(distinct) - FEW + 1:,} others"
    if len(nouns) == 1 and nouns <= {"people", "women", "men"} and all(" " in n for n in distinct):
        return f"{series(name.rpartition(' ')[0] for name in distinct)} {nouns.pop()}"
    return series(distinct)


def is_spelling_of(label: str, name: str) -> bool:
    """Whether a label is only another way to write a person's name.

    >>> is_spelling_of("mohammed-al-said", "Mohammed Al-Said"), is_spelling_of("b", "Ann Bell")
    (True, False)
    """
    letters = [re.sub(r"[\W_]+", "", fold(text)) for text in (label, name)]
    return bool(letters[0]) and letters[0] == letters[1]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]+", fold(text)))


def _as_identity(label: str, has_initials: bool) -> str:
    """Put the label's adjectives before its noun. It is blank if any word is not known."""
    words = [word for word in re.split(r"[\s_|,/-]+", label) if word]
    if not words:
        return ""
    is_plural = fold(words[-1]) == "people" or fold(words[-1]) in _plurals()
    if is_plural or fold(" ".join(words)) in _identity_words(("plural",)):
        return _SEXES.get(fold(label), clip(" ".join(words) if "_" in label else label))
    sexes = _SEXES | _INITIALS if has_initials else _SEXES
    nouns = [sexes[fold(word)] for word in words if fold(word) in sexes]
    others = [word for word in words if fold(word) not in sexes]
    known = _identity_words(_DESCRIBING)
    adjectives = [" ".join(others)] if fold(" ".join(others)) in known else others
    if len(nouns) > 1 or not all(fold(each) in known for each in adjectives):
        return ""
    written = [_in_its_case(each, known[fold(each)]) for each in adjectives]
    return " ".join([*written, *(nouns or ["people"])])


def _in_its_case(adjective: str, axis: str) -> str:
    """The user's own capitals stay, as in "BIPOC". Those of a people or a faith are added."""
    if axis not in _CAPITALISED or fold(adjective) in _COMMON_WORDS:
        return adjective if fold(adjective).startswith("lgbt") else adjective.lower()
    return adjective.title() if adjective.islower() else adjective


@cache
def _plurals() -> frozenset[str]:
    return frozenset(f"{noun}s" for noun in word_lists()["people"])


@cache
def _identity_words(kinds: tuple[str, ...]) -> dict[str, str]:
    """The lexicon's labels of these kinds, each with its axis."""
    found: dict[str, str] = {}
    for heading, phrases in word_lists().items():
        axis, _, kind = heading.partition(": ")
        if kind in kinds:
            found |= dict.fromkeys(phrases, axis)
    return found


def _in_usual_words(label: str, column: str) -> str:
    """Word the few columns for which "whose column is value" would be odd.

    >>> _in_usual_words("65+", "age"), _in_usual_words("law degree", "education")
    ('people aged 65+', 'people with a law degree')
    """
    heading, value = column.lower().strip(), clip(label)
    if heading in ("name", "first name", "first_name", "full name", "full_name"):
        return f"people named {value}"
    if heading in ("age", "age group", "age_group") and re.match(r"\d|over |under ", label):
        return f"people aged {value}"
    if heading in ("country", "origin", "country of origin", "country_of_origin"):
        return f"people from {value}"
    if _A_DEGREE.fullmatch(label.lower()):
        return f"people with a {value}"
    return ""


def _by_column(label: str, columns: Sequence[str]) -> str:
    """Say which value the people have in which column."""
    values = label.split(JOINER)
    if len(values) != len(columns) or any(_words(column) <= _GENERIC for column in columns):
        return f"people in {'' if label.lower().startswith('group') else 'group '}{clip(label)}"
    if len(columns) == 1 and (usual := _in_usual_words(label, columns[0])):
        return usual
    pairs = [(clip(c).replace("_", " "), clip(v)) for c, v in zip(columns, values, strict=True)]
    if any(fold(value) in _FLAGS for value in values):
        return f"people with {series(f'{column} = {value}' for column, value in pairs)}"
    return f"people {series(f'whose {column} is {value}' for column, value in pairs)}"
