"""Finds mentions of people by name, titles included."""

import re
from collections.abc import Iterable

from explain_audit.text.grammar import at, opens_sentence, root, skip_adverbs, takes_a_subject
from explain_audit.text.names.known import KnownNames, words_of_a_name
from explain_audit.text.names.vocabulary import is_everyday, vocabulary
from explain_audit.text.ordinary import cannot_follow_a_name, is_clearly_a_verb, is_ordinary_word
from explain_audit.text.segment import LETTERED
from explain_audit.text.tokens import Token, remembered, stop_words

_MONTHS = frozenset(
    "january february march april may june july august september october november december "
    "jan".split()
)
_BEFORE_A_MONTH = frozenset("since until till during early late mid last next this every".split())
#: The roots of what is felt, put or seen in a person, and never in a month.
_BEFORE_IN_SOMEONE = frozenset(
    map(
        root,
        "confidence faith trust interest belief believe invest potential seen saw promise "
        "talent quality trait strength pride hope disappointed".split(),
    )
)
_DAY_OR_YEAR = re.compile(r"(?:[0-3]?\d(?:st|nd|rd|th)?|(?:19|20)\d\d)(?:[-–/].*)?")
_BEFORE_OF_A_MONTH = frozenset("end start beginning middle month week as".split())
_GENERATIONS = ("jr", "sr")
_BEFORE_A_PLACE = frozenset("san santa saint lake fort port".split())
_OBJECTS = frozenset("the a an this these those it i we you he she they there".split())


def _is_initial(text: str) -> bool:
    return len(text) == 1 and text.isupper()


def _is_also_a_word(part: str) -> bool:
    return part in vocabulary().also_words or is_ordinary_word(part)


def may_begin_a_name(stem: str) -> bool:
    """Whether a word can begin a mention of someone whose name was not given."""
    return stem in vocabulary().titles or stem in vocabulary().given


class NameFinder:
    """Finds the mentions of people in one line."""

    def __init__(self, tokens: list[Token], names: KnownNames, *, guess: bool) -> None:
        self.tokens, self.names, self.parts, self.guess = tokens, names, names.parts, guess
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
        if self._is_known_part(token) or self._is_full_name(i - 1):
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
        return following.stem not in self.parts and (stop or token.text not in "AI")

    def before_the_name(self, before: list[Token], start: int) -> int:
        """How many of the tokens `before` a mention belong to it: "A." and "bin", say."""
        size, word = len(before), self.tokens[start].stem
        may_be_surname = word in self.parts and word not in self.names.first_names
        while size:
            last, earlier = before[size - 1], at(before, size - 3)
            if last.lower in self.names.particles:
                size -= 1
                continue
            initials = at(before, size - 2).text
            if last.text != "." or last.spaced or not all(map(_is_initial, initials.split("."))):
                break
            # A letter that ends a sentence is none: "Candidate A." and "knows C."
            is_label = earlier.lower in LETTERED or earlier.lower in ("a", "an")
            if earlier.is_word and (is_label or not may_be_surname):
                break
            size -= 2
        return len(before) - size

    def is_initial_of_a_surname(self, i: int) -> bool:
        """Whether a letter begins a known name, as "E." does in "E. Strong" for Emily Strong."""
        letter, stop, surname = (at(self.tokens, i + offset) for offset in range(3))
        if not (_is_initial(letter.text) and stop.text == "." and surname.capital):
            return False
        return (letter.stem, surname.stem) in {(one[0], two) for one, two in self.names.pairs}

    def may_be_a_word(self, start: int, end: int) -> bool:
        """Whether a mention is one known word that may be meant as no name: "Price is high"."""
        token = self.tokens[start]
        if end > start + 1 or token.clitic or token.stem not in self.parts:
            return False
        if self._capital_tells(start) or not _is_also_a_word(token.stem):
            return False
        verb = at(self.tokens, skip_adverbs(self.tokens, end)).stem
        return verb in ("is", "was") or not is_clearly_a_verb(verb)

    def _is_known_part(self, token: Token) -> bool:
        if token.stem not in self.parts:
            return False
        return not token.text.islower() or not _is_also_a_word(token.stem)

    def _is_full_name(self, i: int) -> bool:
        """Whether two parts of one name stand at `i`, in the same case: not "finds Ana strong"."""
        first, second = self.tokens[i], at(self.tokens, i + 1)
        return (first.stem, second.stem) in self.names.pairs and first.capital == second.capital

    def _capital_tells(self, i: int) -> bool:
        """Whether a word has a capital that its position does not explain."""
        if not self.tokens[i].capital or opens_sentence(self.tokens, i):
            return False
        return not self._is_heading() and not self.tokens[i].text.isupper()

    def _is_capitalised(self, token: Token) -> bool:
        """Capitalised as a name is: neither an acronym nor a function word."""
        if token.text.isupper() or token.text.islower() or not token.text[0].isalpha():
            return False
        function_word = token.stem in stop_words() and token.stem not in self.known.also_words
        return not function_word and (token.capital or token.atoms[0] in self.known.particles)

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
        token = self.tokens[i]
        if token.stem in self.parts:
            return self._is_known_name(i)
        if self.guess and token.stem in self.known.given and token.capital:
            return self._is_guessed_name(i)
        return False

    def _is_known_name(self, i: int) -> bool:
        """A known part is a name, unless it stands where no other name could.

        The twin's name is masked in every other place, so this one must be too.
        """
        tokens, token = self.tokens, self.tokens[i]
        if self._is_full_name(i) or self.is_initial_of_a_surname(i - 2):
            return True
        if token.stem in _MONTHS and not token.clitic and self._is_month(i):
            return False
        if self._capital_tells(i) or not _is_also_a_word(token.stem):
            return True
        if not token.capital and not self._is_uncased():
            return False
        if token.clitic:
            return token.clitic != "n't"
        if opens_sentence(tokens, i) and at(tokens, i + 1).text in _OBJECTS:  # "Will he pass?"
            return False
        if token.capital and not opens_sentence(tokens, i):  # in a heading
            return True
        return not cannot_follow_a_name(tokens, i + 1)

    def _is_guessed_name(self, i: int) -> bool:
        """A common given name that nobody listed is a name only where it is used as one."""
        tokens, token, following = self.tokens, self.tokens[i], at(self.tokens, i + 1)
        if at(tokens, i - 1).stem in _BEFORE_A_PLACE:
            return False
        if token.stem not in self.known.also_words and not is_everyday(token.stem):
            return token.text[1:2].islower()
        if token.clitic:
            return token.clitic != "n't"
        if token.stem in _MONTHS and self._is_month(i):
            return False
        if following.capital and following.stem in self.parts:
            return True
        # "We advance Will to the final" is a name, whatever follows; "the Art Director" is none.
        telling = not opens_sentence(tokens, i) and not self._is_heading()
        if (not telling or following.capital) and self.known.other_senses.among(tokens, i):
            return False
        if telling:
            return token.text.istitle()
        if following.stem in _OBJECTS:
            return False
        # "Will need training" is no name; "Will needs training" is.
        surname = self._is_capitalised(following) and not self._is_heading()
        return surname or takes_a_subject(at(tokens, skip_adverbs(tokens, i + 1)).stem)

    def _is_month(self, i: int) -> bool:
        """Whether the name of a month stands in a date, or after a word of time."""
        tokens = self.tokens
        before, earlier = at(tokens, i - 1).stem, at(tokens, i - 2).stem
        following = at(tokens, i + 1 + (at(tokens, i + 1).stem == "of")).stem
        if _DAY_OR_YEAR.fullmatch(following):
            return True
        if before == "in":
            return not self._is_in_someone(i - 1)
        if before == "of":
            return earlier in _BEFORE_OF_A_MONTH or earlier[0].isdigit()
        if before[0].isdigit() or before in _BEFORE_A_MONTH:
            is_subject = takes_a_subject(at(tokens, skip_adverbs(tokens, i + 1)).stem)
            return not (is_subject and tokens[i].stem in self.parts)  # "since May has a job"
        return bool(({earlier, at(tokens, i + 2).stem} & _MONTHS) - self.parts)

    def _is_in_someone(self, i: int) -> bool:
        """Whether the "in" at `i` is that of "confidence in" or "see a leader in"."""
        near = [at(self.tokens, i - back).stem for back in range(1, 5)]
        return root(near[0]) in _BEFORE_IN_SOMEONE or not {"see", "sees"}.isdisjoint(near)


def looks_like_names(terms: Iterable[str]) -> tuple[str, ...]:
    """The terms that are written as names are, and so may be split into their parts."""
    return tuple(
        term
        for term in terms
        if all(not word.islower() or word in vocabulary().particles for word in term.split())
    )


@remembered
def written_as_a_name(name: str) -> str:
    """A spelling that has the same parts, and that `looks_like_names` takes for a name.

    >>> [written_as_a_name(name) for name in ("tom hale", "Ana do Carmo (aged 40)", "Jo de Wit")]
    ['Tom Hale', 'Ana Carmo', 'Jo de Wit']
    """
    if looks_like_names([name]):
        return name
    words = words_of_a_name(name)
    if not any(word.capital for word in words):
        return " ".join(word.text.capitalize() for word in words)
    return " ".join(looks_like_names(word.text for word in words))
