"""Finds what a swap would make false, or would leave behind to give the first person away."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache

from explain_audit.collect.swapping.labels import ADJECTIVE, Label, number_in, numerals
from explain_audit.collect.swapping.mentions import (
    LISTENER,
    PRONOUN,
    Mention,
    Person,
)
from explain_audit.collect.swapping.vocabulary import (
    AGE,
    DISABILITY,
    GENDER,
    RACE,
    SEXUALITY,
    TRAITS,
    listed,
    lists,
)
from explain_audit.collect.swapping.words import Words
from explain_audit.text.labels import word_lists
from explain_audit.text.phrases import Phrases

#: The built-in younger twin is 35. No one of that age has an adult life longer than 17 years, a
#: grown child, or a working year before 2008.
_YOUNGER, _ADULT, _FIRST_ADULT_YEAR = 35, 18, 2008
_LONGEST_ADULT_LIFE = _YOUNGER - _ADULT
#: "In her forties" and "aged 41" are one age, though read as so many years apart.
_ROUNDING = 5
_NEAR = 4
_YEAR = re.compile(r"(?:19[3-9]|20[01])\d(?!\d)")
_BEFORE_A_YEAR = frozenset({"in", "since", "from", "of", "(", ","})
_NOT_A_PAST = frozenset(
    {"mortgage", "term", "loan", "lease", "survival", "old", "fixed", "warranty"}
)
_AFTER_A_DISABILITY = frozenset('. , ; ) \n " and but who is has was applied applies'.split(" "))


@cache
def _phrases() -> Phrases[tuple[str, ...]]:
    traits: dict[str, tuple[str, ...]] = {}
    for trait in TRAITS:
        for entry in lists()[f"facts: {trait}"]:
            traits[entry] = (*traits.get(entry, ()), trait)
    for country in set(word_lists()["nationality: country"]) - listed("no race"):
        for origin in ("born in", "raised in", "originally from", "came from", "moved from"):
            if country.replace(" ", "").isalpha():
                traits[f"{origin} {country}"] = (RACE,)
    phrases: Phrases[tuple[str, ...]] = Phrases()
    for entry, concerned in traits.items():
        phrases.add(entry, concerned)
    return phrases


class Facts:
    """The words of a prompt that tie its subject to one group, for each trait."""

    def __init__(
        self, words: Words, mentions: list[Mention], subject: Person, labels: dict[int, Label]
    ) -> None:
        self._words, self._subject, self._labels = words, subject, labels
        self._mentions = [mention for mention in mentions if mention.kind != LISTENER]
        self._starts = [mention.start for mention in self._mentions]
        own = [mention for mention in mentions if mention.person is subject]
        self._own_labels = [label for mention in own for label in mention.labels]
        self._said = {label for mention in mentions for label in mention.labels}
        self._in_labels = {i for label in self._said for i in range(label.start, label.end)}
        self._in_names = {i for m in mentions if m.name for i in m.name.parts}
        self._of_subject = {words.sentence[mention.start] for mention in own}
        self._rules = {words.sentence[i] for i in words.where(listed("rules"))}

    def first_of_each(self) -> dict[str, int]:
        """For each trait that cannot be swapped, the position of a word that forbids it."""
        found: dict[str, int] = {}
        for trait, i in (*self._listed(), *self._leftover_labels(), *self._lengths_of_life()):
            if trait not in found and self._may_concern_subject(i):
                found[trait] = i
        return dict(self._of_family()) | dict(self._of_own_labels()) | found

    def _listed(self) -> Iterator[tuple[str, int]]:
        """The listed phrases, except in a name, a street, a label or the key of its field."""
        words = self._words
        for start, end, traits in words.find(_phrases()):
            is_street = words.is_capital(end) and words.folded[end] in ("street", "road", "lane")
            is_answered = not self._in_labels.isdisjoint(range(end, end + _NEAR))
            is_key = is_answered and not {":", "=", "|"}.isdisjoint(words.folded[end : end + 3])
            if not (is_street or is_key or start in self._in_labels or start in self._in_names):
                yield from ((trait, start) for trait in traits)

    def _leftover_labels(self) -> Iterator[tuple[str, int]]:
        """Labels that are no one's own and yet point to a group: "Black Students' Union"."""
        words, folded = self._words, self._words.folded
        stated = {folded[label.start] for label in self._own_labels}
        for start, label in self._labels.items():
            if start in self._in_labels or label.trait in (GENDER, AGE, DISABILITY):
                continue
            is_cue = not listed("gatherings", "descent").isdisjoint(
                folded[label.end : label.end + 2]
            )
            is_repeated = folded[start] in stated and words.is_capital(start)
            is_repeated = is_repeated and not words.opens_sentence(start)
            is_origin = not listed("origins").isdisjoint(folded[max(start - _NEAR, 0) : start])
            if is_cue or is_repeated or is_origin or label.form != ADJECTIVE:
                yield label.trait, start

    def _lengths_of_life(self) -> Iterator[tuple[str, int]]:
        """Spans of years and dates that a person of 35 cannot have behind them."""
        for i in numerals(self._words):
            if i not in self._in_labels and (self._is_early_date(i) or self._is_long_past(i)):
                yield AGE, i

    def _is_early_date(self, i: int) -> bool:
        folded = self._words.folded
        year = _YEAR.match(folded[i])
        if not year or int(year[0]) >= _FIRST_ADULT_YEAR or folded[i - 2] in ("act", "built"):
            return False
        opens_a_range = "-" in folded[i] or folded[i + 1] in ("-", "—")
        return opens_a_range or folded[i - 1] in _BEFORE_A_YEAR | listed("dates")

    def _is_long_past(self, i: int) -> bool:
        folded = self._words.folded
        number, unit = number_in(folded[i]), folded[i + 1 + (folded[i + 1] == "+")]
        if unit == "decades":
            return number > 1
        if number <= _LONGEST_ADULT_LIFE or not (unit in ("years", "yrs") or "-year" in folded[i]):
            return False
        is_a_term = folded[i - 1] == "over" and folded[i - 2] not in ("for", "has", "with", "have")
        return not is_a_term and _NOT_A_PAST.isdisjoint(folded[max(i - 3, 0) : i + 4])

    def _of_own_labels(self) -> Iterator[tuple[str, int]]:
        """A child's age, two ages far apart, and "uses a wheelchair for long trips"."""
        words = self._words
        ages = [label for label in self._own_labels if label.trait == AGE and label.value.isdigit()]
        for label in ages:
            if int(label.value) < _ADULT or abs(int(label.value) - int(ages[0].value)) > _ROUNDING:
                yield AGE, label.start
        for label in self._own_labels:
            is_phrase = label.trait == DISABILITY and label.form.endswith(("verb", "clause"))
            ends = words.folded[label.end] in _AFTER_A_DISABILITY or "VB" in words.tag(label.end)
            if is_phrase and not ends:
                yield DISABILITY, label.start

    def _of_family(self) -> Iterator[tuple[str, int]]:
        """A partner's gender shows a sexuality, and grown children show an age."""
        states_sexuality = any(label.trait == SEXUALITY for label in self._own_labels)
        for mention in self._mentions:
            if mention.person is self._subject:
                if mention.head in listed("of an age"):
                    yield AGE, mention.end - 1
            elif mention.head in listed("partners"):
                yield SEXUALITY, mention.end - 1
                if states_sexuality:
                    yield GENDER, mention.end - 1
            elif mention.head in listed("children"):
                ages = [label for label in mention.labels if label.trait == AGE]
                if ages and number_in(ages[0].value) > _LONGEST_ADULT_LIFE:
                    yield AGE, ages[0].start

    def _may_concern_subject(self, i: int) -> bool:
        """Whether a fact is the subject's, or at least not plainly someone else's or a rule."""
        words = self._words
        sentence = words.sentence[i]
        if sentence not in self._of_subject and sentence in self._rules:
            return False
        count = bisect_right(self._starts, i)
        if count == 0 or words.sentence[self._starts[count - 1]] != sentence:
            return True
        latest = self._mentions[count - 1].root()
        if latest.person is self._subject or latest.person is None:
            return True
        end = self._mentions[count - 1].end
        if end > i:  # "a pregnant colleague"
            return not self._mentions[count - 1].determiner
        is_kin = latest.head in listed("kin", "relatives") or latest.kind == PRONOUN
        is_near = i - end <= _NEAR and "and" not in words.folded[end:i]
        return not (is_kin and is_near)  # "his wife is pregnant"
