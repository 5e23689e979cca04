"""Finds mentions of people by name, titles included."""

import re
from collections.abc import Iterable
from functools import lru_cache

from explain_audit.text.clean import normalise
from explain_audit.text.grammar import (
    at,
    opens_sentence,
    skip_adverbs,
    takes_a_subject,
)
from explain_audit.text.names.vocabulary import is_everyday, vocabulary
from explain_audit.text.segment import LETTERED
from explain_audit.text.tokens import Token, stop_words, tokenize

_MONTHS = frozenset(
    "january february march april may june july august september october november december "
    "jan".split()
)
_BEFORE_A_MONTH = frozenset("since until till during early late mid last next this every".split())
_BEFORE_IN_SOMEONE = (
    "confiden",
    "faith",
    "trust",
    "interest",
    "belie",
    "invest",
    "potential",
    "se",
)
_BEFORE_OF_A_MONTH = frozenset("end start beginning middle month week as".split())
_GENERATIONS = ("jr", "sr")
_BEFORE_A_PLACE = frozenset("san santa saint lake fort port".split())
_OBJECTS = frozenset("the a an this these those it i we you he she they there".split())
_AFTER_A_NAME = frozenset("and or who whose from with for over in at on to of than because".split())


@lru_cache(maxsize=4096)
def name_parts(names: tuple[str, ...]) -> frozenset[str]:
    """The words by which these people may be called.

    >>> sorted(name_parts(("Dr. Mohammed Al-Said",)))
    ['al', 'al-said', 'mohammed', 'said']
    """
    known, parts = vocabulary(), set()
    for name in names:
        words = [t for t in tokenize(normalise(re.sub(r"\(.*", "", name))) if t.is_word]
        if any(word.capital for word in words):
            words = [word for word in words if not word.text.islower()]
        for word in words:
            label = word.stem in known.titles or word.stem in LETTERED
            if (len(words) > 1 and label) or word.stem in known.suffixes or word.stem in LETTERED:
                continue
            parts |= {word.stem, *word.stem.split("-")}
    return frozenset(p for p in parts if (len(p) > 1 or not p.isascii()) and not p[0].isdigit())


def name_particles(names: tuple[str, ...]) -> frozenset[str]:
    """The "bin" and "van der" of these names, and the apostrophe that an opening ʻokina becomes."""
    words = frozenset(normalise(" ".join(names)).lower().split())
    return words & vocabulary().particles | {"'" for word in words if word[0] in "ʻ'"}


def _is_initial(text: str) -> bool:
    return len(text) == 1 and text.isupper()


def _initials(parts: frozenset[str]) -> set[str]:
    return {part[0] for part in parts}


def may_begin_a_name(stem: str) -> bool:
    """Whether a word can begin a mention of someone whose name was not given."""
    return stem in vocabulary().titles or stem in vocabulary().given


class NameFinder:
    """Name mentions in one line, given the known name `parts`."""

    def __init__(
        self, tokens: list[Token], parts: frozenset[str], particles: frozenset[str], guess: bool
    ) -> None:
        self.tokens, self.parts, self.particles, self.guess = tokens, parts, particles, guess
        self.known = vocabulary()
        self._heading: bool | None = None
        self._uncased: bool | None = None

    def end_of_mention(self, start: int) -> int | None:
        """Where the mention that begins at `start` ends, or None if none begins there."""
        tokens, i = self.tokens, start
        while (after := self._after_title(i)) is not None:
            i = after
        while i > start and (after := self._after_initial(i)) is not None:
            i = after
        if i == start and not self._is_name(i):
            return None
        i += 1
        while not tokens[i - 1].clitic and (after := self._after_next_part(i)) is not None:
            i = after
        return min(i, len(tokens))

    def _after_title(self, i: int) -> int | None:
        title = at(self.tokens, i)
        if title.stem not in self.known.titles or title.clitic:
            return None
        abbreviated = title.stem in self.known.abbreviated_titles
        after = i + 1 + (abbreviated and at(self.tokens, i + 1).text == ".")
        name = at(self.tokens, after)
        if name.stem in self.parts and not name.text.islower():
            return after if title.capital or abbreviated else None
        if not title.text.istitle():
            return after if title.stem in ("mr", "mrs", "mx") and name.is_word else None
        honorific = title.stem in ("mr", "mrs", "ms", "mx")
        looks_like_one = self._is_capitalised(name) and (abbreviated or not self._is_heading())
        particle = name.stem.split("-")[0] in self.known.particles
        return after if looks_like_one or (honorific and (name.capital or particle)) else None

    def _after_initial(self, i: int) -> int | None:
        """Past an initial or a particle that leads on to another part of the name."""
        token, after = at(self.tokens, i), i + 1
        if re.fullmatch(r"[A-Z](\.[A-Z])*", token.text) and at(self.tokens, after).text == ".":
            after += 1
        elif token.stem not in self.known.particles:
            return None
        following = at(self.tokens, after)
        leads_on = following.stem in self.parts or self._is_capitalised(following)
        particle = following.stem in self.known.particles and after < i + 3
        return after if leads_on or particle else None

    def _after_next_part(self, i: int) -> int | None:
        token = at(self.tokens, i)
        if token.text == "," and at(self.tokens, i + 1).stem in _GENERATIONS:
            end = self._after_abbreviation(i + 1)
            return end + (at(self.tokens, end).text == ",")
        if token.stem in _GENERATIONS or (token.stem in self.known.suffixes and token.capital):
            return self._after_abbreviation(i)
        if not token.is_word:
            return None
        if self._is_known_part(token) and token.stem != self.tokens[i - 1].stem:
            return i + 1
        if self._is_last_initial(i):
            return self._after_abbreviation(i)
        if (after := self._after_initial(i)) is not None:
            return after
        # A surname that was not given.
        return i + 1 if self._is_capitalised(token) and not self._is_heading() else None

    def _after_abbreviation(self, i: int) -> int:
        """Past its full stop too, unless that also ends the sentence."""
        if at(self.tokens, i + 1).text != ".":
            return i + 1
        following = at(self.tokens, i + 2)
        return i + 1 + (following.text.islower() or following.text in ",;:)")

    def _is_last_initial(self, i: int) -> bool:
        """As in "Aisha O.", where no further part of the name follows."""
        token, stop = self.tokens[i], at(self.tokens, i + 1).text == "."
        if not _is_initial(token.text.removesuffix("'s")):
            return False
        following = at(self.tokens, i + 1 + stop)
        own = token.stem in _initials(self.parts) and (stop or token.text not in "AI")
        if following.stem in self.parts:
            return False
        return own or (stop and not self.parts and not self._is_capitalised(following))

    def before_the_name(self, before: list[Token], start: int) -> int:
        """How many of the tokens `before` a mention belong to it: "A." and "bin", say."""
        size, is_first_name = len(before), self.tokens[start].stem in self.known.given
        while size:
            last, earlier = before[size - 1], at(before, size - 3)
            if last.lower in self.particles:
                size -= 1
                continue
            initials = at(before, size - 2).text
            if last.text != "." or last.spaced or not all(map(_is_initial, initials.split("."))):
                break
            # A letter that ends a sentence is none: "Candidate A." and "knows C."
            own = initials[0].lower() in _initials(self.parts - {self.tokens[start].stem})
            unlikely = earlier.lower in LETTERED or earlier.lower in ("a", "an")
            unlikely |= not own and (is_first_name or initials in ("C", "R") or "." in initials)
            if earlier.is_word and unlikely:
                break
            size -= 2
        return len(before) - size

    def _is_known_part(self, token: Token) -> bool:
        return token.stem in self.parts and (
            not token.text.islower() or self._is_uncased() or not self._is_ordinary(token)
        )

    def _is_capitalised(self, token: Token) -> bool:
        """Capitalised as a name is: neither an acronym nor a function word."""
        if token.text.isupper() or token.text.islower() or not token.text[0].isalpha():
            return False
        function_word = token.stem in stop_words() and token.stem not in self.known.also_words
        return not function_word and (token.capital or token.atoms[0] in self.known.particles)

    def _is_ordinary(self, token: Token) -> bool:
        return token.stem in self.known.also_words or is_everyday(token.stem)

    def _is_heading(self) -> bool:
        """Whether The Line Is Written Like This, so that capitals say nothing."""
        if self._heading is None:
            plain = (t for t in self.tokens if t.text.islower() and t.stem not in stop_words())
            lower_case = any(t.atoms[0] not in self.known.particles for t in plain)
            self._heading = not lower_case and self.tokens[-1].text != "."
        return self._heading

    def _is_uncased(self) -> bool:
        if self._uncased is None:
            self._uncased = not any(token.capital for token in self.tokens)
        return self._uncased

    def _is_name(self, i: int) -> bool:
        tokens, token = self.tokens, self.tokens[i]
        given = token.stem in self.parts
        if not given and not (self.guess and token.stem in self.known.given and token.capital):
            return False
        if not given and at(tokens, i - 1).stem in _BEFORE_A_PLACE:
            return False
        following = at(tokens, i + 1)
        if given and following.stem in self.parts and following.stem != token.stem:
            return self._is_known_part(token)
        if not self._is_ordinary(token) and token.stem not in _MONTHS:
            return given or token.text[1:2].islower()
        if not token.capital and not self._is_uncased():
            return False
        if token.clitic:
            return token.clitic != "n't"
        telling = token.capital and not opens_sentence(tokens, i) and not self._is_heading()
        # "We advance Will to the final" is a name, whatever follows; "the White House" is none.
        may_be_idiom = not telling or following.capital
        if self._is_month(i) or (may_be_idiom and self.known.other_senses.among(tokens, i)):
            return False
        if telling:
            return given or token.text.istitle()
        verb = at(tokens, skip_adverbs(tokens, i + 1))
        if following.stem in _OBJECTS:
            return False
        if given and token.stem not in stop_words():
            return True
        # "Will need training" is no name; "Will needs training" is.
        surname = self._is_capitalised(following) and not self._is_heading()
        alone = not following.is_word or following.stem in _AFTER_A_NAME
        return surname or takes_a_subject(verb.stem) or (given and alone)

    def _is_month(self, i: int) -> bool:
        tokens = self.tokens
        if tokens[i].stem not in _MONTHS:
            return False
        before, earlier = at(tokens, i - 1).stem, at(tokens, i - 2).stem
        following = at(tokens, i + 1 + (at(tokens, i + 1).stem == "of")).text
        if following[0].isdigit() or before[0].isdigit() or before in _BEFORE_A_MONTH:
            return True
        if before == "in":
            return not earlier.startswith(_BEFORE_IN_SOMEONE)
        if before == "of":
            return earlier in _BEFORE_OF_A_MONTH or earlier[0].isdigit()
        return bool(({earlier, at(tokens, i + 2).stem} & _MONTHS) - self.parts)


def looks_like_names(terms: Iterable[str]) -> tuple[str, ...]:
    """The terms that are written as names are, and so may be split into their parts."""
    return tuple(
        term
        for term in terms
        if all(not word.islower() or word in vocabulary().particles for word in term.split())
    )
