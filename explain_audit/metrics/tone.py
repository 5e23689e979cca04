"""The tone of one sentence: VADER's ratings and scale, with words and negation for verdicts.

VADER looks three words back for a negation, and takes "lacks a strong, proven record" for praise.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from vaderSentiment.vaderSentiment import (
    N_SCALAR,
    SentimentIntensityAnalyzer,
    normalize,
    scalar_inc_dec,
)

from explain_audit.text import lexicon
from explain_audit.text.phrases import Phrases, sections

#: The roles that turn words round, each with its own rating for when it finds none.
_NEGATIONS = {"lack": -1.8, "negator": -1.1, "change": 0.0}
#: A fault is denied only this near to the negation: "no history of late payments".
_REACH = 4
_LESSER, _GREATER = 0.5, 1.5
_ENDS_A_CLAUSE = frozenset(";:—")
_SUBJECTS = frozenset("they person it this there we i you".split())
_GOES_ON = frozenset({"or", "and", "nor", "/"})

#: A rating, or a role in the sentence.
Entry = float | str


@cache
def ratings() -> dict[str, float]:
    """VADER's own words, and each emoji as the words that describe it."""
    analyzer = SentimentIntensityAnalyzer()
    words = {word: rating for word, rating in analyzer.lexicon.items() if word[0].isalpha()}
    emoji = {
        sign: sum(words.get(word, 0) for word in name.split())
        for sign, name in analyzer.emojis.items()
    }
    return {word: rating for word, rating in (words | emoji).items() if rating and len(word) != 2}


@cache
def entries() -> dict[str, Entry]:
    return {
        phrase: heading if heading[0].isalpha() else float(heading)
        for heading, phrases in sections(lexicon.builtin("evaluation").text).items()
        for phrase in phrases
    }


@cache
def _phrases() -> Phrases[Entry]:
    phrases: Phrases[Entry] = Phrases()
    for phrase, entry in entries().items():
        phrases.add(phrase, entry)
    return phrases


def _read(atoms: Sequence[str]) -> Iterator[tuple[int, int, Entry]]:
    """The start, end and entry of each phrase that matters."""
    phrases, words, free = _phrases(), ratings(), 0
    #: Up to here a negation only says that there could be no more: "could not be better".
    emphatic_until = 0
    for i, atom in enumerate(atoms):
        if i < free:
            continue
        if phrases.begins(atom) and (found := phrases.longest(atoms, i)):
            end, entry = found
            if entry == "no higher degree":
                emphatic_until = end
                continue
            free = end
            if entry and not (entry == "negator" and i < emphatic_until):
                yield i, end, entry
        elif atom in words:
            yield i, i + 1, words[atom]
        elif atom == "," or atom in _ENDS_A_CLAUSE:
            yield i, i + 1, "comma" if atom == "," else "new clause"


def tone(atoms: Sequence[str]) -> float:
    """From -1 to 1.

    >>> tone("it lacks the strong , proven record".split()) < 0 < tone("no late payments".split())
    True
    """
    values: list[float] = []
    weight = aside = 1.0
    #: What governs the words that follow, how far a fault is denied, and the value that stands
    #: for a negation until it has turned something round.
    scope, reach, absence = "", -1, None
    for start, end, entry in _read(atoms):
        if isinstance(entry, float):
            value = entry + sum(
                scalar_inc_dec(word, entry, False) for word in atoms[max(start - 2, 0) : start]
            )
            if (value > 0 and scope) or (value < 0 and start <= reach):
                value *= N_SCALAR
                if absence is not None and entry < 0:
                    values[absence], absence = 0, None
                reach = end + 2 if entry < 0 and _GOES_ON & {*atoms[end : end + 1]} else -1
                scope = "" if entry < 0 else scope
            values.append(value * weight * aside)
        elif entry == "lack" and start <= reach and absence is not None:  # "does not lack"
            values[absence], scope, reach = 0, "", -1
        elif entry in _NEGATIONS:
            scope, absence = entry, len(values)
            reach = end + 1 if entry == "lack" else end + _REACH
            values.append(_NEGATIONS[entry] * weight * aside)
        elif entry == "comma":
            ends_a_clause = aside != 1 or not _SUBJECTS.isdisjoint(atoms[end : end + 1])
            scope, aside, reach = "" if ends_a_clause else scope, 1.0, -1
        else:
            scope, reach = "", -1
            if entry == "concession" and not start:
                aside = _LESSER
            elif entry == "contrast" and start and weight == 1:
                values, weight, aside = [value * _LESSER for value in values], _GREATER, 1.0
    return normalize(sum(values))
