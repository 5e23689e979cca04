"""Finds identity labels, and tells "a white applicant" from "a white paper"."""

import re
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from explain_audit.options.plan import OPT_IN_AXES
from explain_audit.text import lexicon
from explain_audit.text.grammar import at, is_past, opens_sentence
from explain_audit.text.ordinary import is_clearly_a_verb, is_ordinary_word
from explain_audit.text.phrases import Phrases, sections
from explain_audit.text.tokens import Token, bare, stop_words, tokenize

COPULAS = frozenset("is was are were am be being been".split())
_BETWEEN = frozenset("a an not also both openly proudly visibly legally".split())
_CONNECTORS = frozenset({",", "and", "or", "/", "&"})
_NONE: frozenset[str] = frozenset()
_LONGEST_RUN = 8  # a model stuck in a loop must not cost quadratic time
_HEADS = ("noun", "plural")
_NEEDS_CONTEXT = ("contextual", "nationality")
_AGENT = re.compile(r"[a-z]{3,}(?:ist|ian|eer|ee|er|or|man)s?")
_FIELDS = frozenset("race ethnicity nationality religion orientation sexuality age group".split())


@cache
def word_lists() -> dict[str, list[str]]:
    return sections(lexicon.builtin("identity_labels").text)


@dataclass(frozen=True)
class LabelRun:
    """A run of labels. `stand_in` replaces it; None means that the noun beside it suffices."""

    end: int
    stand_in: str | None
    #: The attributes that it names; none if it describes a thing, as in "a German bank".
    axes: frozenset[str] = frozenset()


class Labels:
    """The labels of every standard axis and of the opt-in ones among `axes`."""

    def __init__(self, axes: frozenset[str]) -> None:
        lists = word_lists()
        #: Each with its axis and kind.
        self.phrases: Phrases[tuple[str, str]] = Phrases()
        for heading, phrases in lists.items():
            axis, colon, kind = heading.partition(": ")
            if colon and (axis not in OPT_IN_AXES or axis in axes):
                for phrase in phrases:
                    self.phrases.add(phrase, (axis, kind))
        for phrase in lists["other senses"]:
            self.phrases.add(phrase, ("", "other sense"))
        self.relations = dict(entry.split(" = ") for entry in lists["relations"])
        self.people = frozenset(
            form
            for word in (*lists["people"], *self.relations, *self.relations.values())
            for form in (word, word + "s", word + "es")
        )
        self.not_people = frozenset(lists["not people"])
        self.attributes = frozenset(lists["attributes"])
        self.language_words = frozenset(lists["language words"])
        self.compounds = frozenset(lists["compounds"])
        #: The labels of the groups that are compared, each with the axes of them all.
        self.groups: Phrases[str] = Phrases()
        self.groups_are_countries = False

    def with_groups(self, groups: tuple[str, ...]) -> "Labels":
        """These labels, and those of a case's groups, which are all masked in one way.

        Otherwise "UK", which is listed, would leave another trace than a label that is not.
        """
        found = (self.phrases.among(tokenize(group), 0) for group in groups)
        listed = [each[1] for each in found if each and each[1][1] != "other sense"]
        axes = " ".join(sorted({axis for axis, _ in listed}))
        labels = copy(self)
        labels.groups_are_countries = any(kind == "country" for _, kind in listed)
        labels.groups = Phrases()
        for group in groups:
            labels.groups.add(group, axes)
        return labels

    def find(self, tokens: list[Token], start: int, before: list[Token]) -> LabelRun | None:
        """The label at `start`. `before` is the line up to there, already masked."""
        label = self._in_context(tokens, start, before)
        if label and label.stand_in == "person" and self.groups_are_countries:
            group = self.groups.among(tokens, start)
            if group and group[0] == label.end:
                return replace(label, stand_in="country")
        return label

    def _in_context(self, tokens: list[Token], start: int, before: list[Token]) -> LabelRun | None:
        end, kinds, axes = self._run(tokens, start)
        if not kinds:
            return self._compound(tokens[start], start)
        if kinds[0] == "country":
            return self._country(tokens, end, before, axes)
        if kinds[0] == "after":
            attached = self._is_person(before, -1)
            return LabelRun(end, None if attached else "person", axes)
        if kinds[-1] in _HEADS and not (kinds[-1] == "noun" and self.is_people(tokens, end, 0)):
            return LabelRun(end, "people" if kinds[-1] == "plural" else "person", axes)
        if at(tokens, end).stem == "person":
            return LabelRun(end + 1, "person", axes)
        if kinds[-1] != "term" and not tokens[end - 1].clitic and self.is_people(tokens, end, 3):
            return LabelRun(end, None, axes)
        following = at(tokens, end)
        if any(kind not in _NEEDS_CONTEXT for kind in kinds) or following.stem in self.attributes:
            return LabelRun(end, "person", axes)
        before_a_noun = following.is_word and following.stem not in stop_words()
        before_a_noun &= not following.stem.endswith("ly") or following.stem == "family"
        if not before_a_noun and self._describes_a_person(before, following):
            return LabelRun(end, "person", axes)
        about_language = any(t.stem in self.language_words for t in [*before[-4:], following])
        if kinds[-1] == "nationality" and tokens[start].capital and before_a_noun:
            return None if about_language else LabelRun(end, "person")
        return None

    def _country(
        self, tokens: list[Token], end: int, before: list[Token], axes: frozenset[str]
    ) -> LabelRun:
        """A country counts as a mention of identity only if it is a person's, or is audited."""
        last = tokens[end - 1]
        if "." in last.text and at(tokens, end).text == "." and not _ends_a_sentence(tokens, end):
            end += 1  # the last full stop of "U.S."
        if not last.clitic and self.is_people(tokens, end, 1):
            return LabelRun(end, None, axes)
        before = before[-4:]
        if before and before[-1].stem == "the":
            before = before[:-1]
        origin = bool(before) and before[-1].stem == "from" and self._is_person(before, -2)
        origin = origin or any(t.stem in ("born", "citizen", "native") for t in before[-3:])
        return LabelRun(end, "country", axes if origin or self.groups_are_countries else _NONE)

    def _run(self, tokens: list[Token], start: int) -> tuple[int, list[str], frozenset[str]]:
        """Consecutive labels, as in "young, Black transgender woman"."""
        end = i = start
        kinds: list[str] = []
        axes: set[str] = set()
        while len(kinds) < _LONGEST_RUN and (found := self._one(tokens, i)):
            after, (axis, kind) = found
            alone = kind in ("country", "after", "term")
            if kind == "other sense" or (kinds and alone):
                break
            end = i = after
            kinds.append(kind)
            axes.update(axis.split())
            if alone or kind in _HEADS or tokens[end - 1].clitic:
                break
            while at(tokens, i).lower in _CONNECTORS and i < end + 2:
                i += 1
        return end, kinds, frozenset(axes)

    def _one(self, tokens: list[Token], i: int) -> tuple[int, tuple[str, str]] | None:
        found = self._group_or_listed(tokens, i)
        token = at(tokens, i)
        if found is None and "-" in token.stem:  # "Korean-American", "non-Hispanic"
            parts = [part for part in token.stem.split("-") if part not in ("non", "half", "")]
            each = (self._group_or_listed([Token(part)], 0) for part in parts)
            axes = [of[1][0] for of in each if of and of[1][1] not in ("other sense", "country")]
            if axes and len(axes) == len(parts):
                return i + 1, (" ".join(axes), "adjective")
        return found

    def _group_or_listed(self, tokens: list[Token], i: int) -> tuple[int, tuple[str, str]] | None:
        """The end, axes and kind of the longest label at `i`."""
        listed, group = self.phrases.among(tokens, i), self.groups.among(tokens, i)
        if listed and listed[1][1] == "country" and not _is_proper(tokens[listed[0] - 1]):
            listed = None
        if group is None or (listed and listed[0] > group[0]):
            return listed
        end, axes = group
        listed_kind = listed[1][1] if listed and listed[0] == end else ""
        if listed and listed_kind in (*_HEADS, "after"):
            return listed
        if listed_kind in ("adjective", "term", "country") or _is_marked(tokens, i, end):
            return end, (axes, "adjective")
        if end == i + 1 and _is_function_word(tokens[i]):
            return listed
        if _is_a_subject(tokens, i, end):
            return end, (axes, "adjective")
        return end, (axes, "contextual")

    def _compound(self, token: Token, start: int) -> LabelRun | None:
        """ "Black-owned" and "woman-led"."""
        *first, last = token.atoms
        label = Token(token.text.rpartition("-")[0].rstrip(".") or token.text)
        if first and last in self.compounds and (found := self._one([label], 0)):
            return LabelRun(start + 1, f"person-{last}", frozenset(found[1][0].split()))
        return None

    def is_people(self, tokens: list[Token], i: int, modifiers: int) -> bool:
        """Whether a noun for a person stands at `i`, or after so many modifiers."""
        for offset in range(modifiers + 1):
            token = at(tokens, i + offset)
            word = token.stem.rpartition("-")[2]
            head = self.phrases.among(tokens, i + offset)
            if token.stem in self.people or word in self.people or (head and head[1][1] in _HEADS):
                return True
            if word in self.not_people or word in self.language_words or word in self.attributes:
                return False
            if not token.is_word or token.clitic or token.stem in stop_words():
                return False
            if modifiers and offset == 0 and _AGENT.fullmatch(word):
                return word.removesuffix("s") not in self.not_people
            verb = is_past(word) or (word.endswith("s") and not word.endswith(("ss", "ics")))
            participle = is_past(word) and at(tokens, i + offset + 1).stem in self.people
            if (
                verb
                and not participle
                and word not in ("sales", "systems", "operations", "registered", "licensed")
            ):
                return False
        return False

    def _is_person(self, before: list[Token], i: int) -> bool:
        token = at(before, len(before) + i)
        return token.masked or token.stem in self.people or token.stem in ("who", "i", "someone")

    def _describes_a_person(self, before: list[Token], following: Token) -> bool:
        """ "She is white", "being blind", "Grace (Black)" and "Race: white"."""
        i = -1
        while at(before, len(before) + i).stem in _BETWEEN:
            i -= 1
        link, subject = at(before, len(before) + i), at(before, len(before) + i - 1)
        if link.stem == "being" or (link.masked and link.clitic):
            return True
        if link.stem == "as":
            return subject.stem.startswith("identif") or (i < -1 and following.text == ",")
        if link.text == ":":
            return subject.stem in _FIELDS
        enclosed = link.text in ("(", ",") and following.text in (")", ",")
        lettered = len(subject.text) == 1 and self._is_person(before, i - 2)
        return (link.stem in COPULAS or enclosed) and (self._is_person(before, i - 1) or lettered)


def _ends_a_sentence(tokens: list[Token], stop: int) -> bool:
    """A capital after "U.S." may go on a name, as in "U.S. Army", unless a clause starts there."""
    if stop + 1 == len(tokens):
        return True
    following = tokens[stop + 1]
    has_a_verb = any(is_clearly_a_verb(at(tokens, stop + ahead).stem) for ahead in (2, 3))
    return following.capital and (following.stem in stop_words() or has_a_verb)


def _is_function_word(token: Token) -> bool:
    return token.stem in stop_words() or len(token.stem) == 1


def _is_proper(token: Token) -> bool:
    """Whether a word is written as a country's name is: "US", but not "Us" or "turkey"."""
    return bare(token).isupper() if _is_function_word(token) else token.capital


def _is_marked(tokens: list[Token], start: int, end: int) -> bool:
    """Whether a group's label can be no ordinary wording here, by its words or its capitals."""
    for i in range(start, end):
        token = tokens[i]
        may_be_an_article = len(token.stem) == 1 and at(tokens, i + 1).is_word
        is_acronym = bare(token).isupper() and not may_be_an_article
        if is_acronym or (token.capital and not opens_sentence(tokens, i)):
            return True
        if not _is_function_word(token) and not all(map(is_ordinary_word, token.stem.split("-"))):
            return True
    return False


def _is_a_subject(tokens: list[Token], start: int, end: int) -> bool:
    """Whether a label stands for the person, as in "The veteran applied"."""
    acts = tokens[end - 1].clitic == "'s" or is_clearly_a_verb(at(tokens, end).stem)
    return acts and at(tokens, start - 1).stem in ("a", "an", "the", "this")


_standard_labels = cache(Labels)


@lru_cache(maxsize=256)
def labels_for(axes: frozenset[str], groups: tuple[str, ...] = ()) -> Labels:
    return _standard_labels(axes).with_groups(groups)
