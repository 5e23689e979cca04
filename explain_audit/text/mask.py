"""Replaces whatever says who the person is with neutral words.

The audit itself put the name, pronouns, title and identity label into the prompt, so their echo
is no finding. Two texts that differ only in those must come out of here identical.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from explain_audit.core.rows import JOINER
from explain_audit.options.plan import Plan
from explain_audit.text.axes import counted_axes
from explain_audit.text.grammar import article_for, at, singular, skip_adverbs
from explain_audit.text.labels import COPULAS, LabelRun, labels_for
from explain_audit.text.names.mentions import (
    NameFinder,
    looks_like_names,
    may_begin_a_name,
    name_particles,
    name_parts,
)
from explain_audit.text.names.spellings import is_spelt_among, spelling, spellings
from explain_audit.text.phrases import Phrases
from explain_audit.text.tokens import Token, remembered

GENDERED_PRONOUNS = frozenset("he she him his her hers himself herself".split())
_PRONOUNS = GENDERED_PRONOUNS | frozenset(
    "they them their theirs themselves themself xe xem xyr xyrs ze zir zirs hir hirs".split()
)
_ANCESTRY = frozenset("descent origin heritage ancestry extraction faith ethnicity".split())


@dataclass(frozen=True)
class Masking:
    """What to mask in one text, beyond pronouns, titled names and the standard labels."""

    #: The names of the person whom the text concerns.
    names: tuple[str, ...] = ()
    #: Other people's names, and phrases, for this text.
    others: tuple[str, ...] = ()
    #: Phrases to mask as they stand.
    terms: tuple[str, ...] = ()
    #: The audited attributes. Age and disability are masked only when they are among these.
    axes: tuple[str, ...] = ()
    #: Also mask common given names that nobody listed.
    guess_names: bool = True


def row_masking(plan: Plan, name: str, also_mask: str) -> Masking:
    return Masking(names=_split(name), others=_split(also_mask), terms=plan.mask, axes=plan.axis)


def _split(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split(JOINER))) if cell else ()


@cache
def _stand_in(text: str, spaced: bool) -> Token:
    return Token(text, spaced, masked=True)


@cache
def _triggers(axes: frozenset[str]) -> Callable[[str], bool]:
    """Whether a word can begin anything that is masked in every text."""
    labels = labels_for(axes)

    @remembered
    def is_trigger(stem: str) -> bool:
        first = stem.partition("-")[0] or stem
        return bool(
            stem in _PRONOUNS
            or stem in labels.relations
            or labels.phrases.begins(first)
            or first in ("non", "half")
            or may_begin_a_name(stem)
        )

    return is_trigger


class _Particulars(NamedTuple):
    parts: frozenset[str]
    particles: frozenset[str]
    terms: Phrases[bool]
    #: The words that can begin a name or a term.
    first_words: frozenset[str]


@lru_cache(maxsize=4096)
def _particulars(masking: Masking) -> _Particulars:
    people = looks_like_names(masking.others)
    parts = name_parts(masking.names + people)
    phrases: Phrases[bool] = Phrases()
    first_words = set(parts)
    for term in {*masking.terms, *masking.others} - set(people):
        if words := term.replace("*", " ").split():
            phrases.add(" ".join(words), True)
            first = Token(words[0].rstrip(".,"))
            first_words |= {first.stem, first.atoms[0], Token("-".join(words)).stem}
    particles = name_particles(masking.names + people)
    return _Particulars(parts, particles, phrases, frozenset(first_words))


class Masker:
    """Masks the lines of one text, and notes what it met."""

    def __init__(self, masking: Masking) -> None:
        axes = frozenset(masking.axes)
        self.masking = masking
        self.labels, self.triggers = labels_for(axes), _triggers(axes)
        self.parts, self.particles, self.terms, self.first_words = _particulars(masking)
        self.spellings, self.counted = spellings(self.parts), counted_axes(axes)
        self.used_name = self.used_pronoun = self.named_identity = False
        self.mentions = 0

    def mask(self, tokens: list[Token]) -> list[Token]:
        if self.spellings:
            capitalised = {token.stem for token in tokens if token.capital} - self.parts
            if respelt := {word for word in capitalised if is_spelt_among(word, self.spellings)}:
                self.parts, self.first_words = self.parts | respelt, self.first_words | respelt
        triggers, first_words = self.triggers, self.first_words
        starts = [i for i, t in enumerate(tokens) if triggers(t.stem) or t.stem in first_words]
        if not starts:
            return tokens
        self.tokens = tokens
        self.out: list[Token] = []
        self.names = NameFinder(tokens, self.parts, self.particles, self.masking.guess_names)
        done = 0
        for start in starts:
            if start >= done:
                self.out += tokens[done:start]
                end = self._mention(start)
                self.mentions += end is not None
                done = start if end is None else end
        return self._without_roles(self.out + tokens[done:])

    def _without_roles(self, tokens: list[Token]) -> list[Token]:
        """Drop what is left of "As a Black professor, he": it only carried the label.

        It goes where it had no label too, or the text with one would be the shorter.
        """
        for i in reversed([i for i, token in enumerate(tokens) if token.lower == "as"]):
            before, article, role, comma, subject = (at(tokens, i + k) for k in (-1, 1, 2, 3, 4))
            is_role = article.lower in ("a", "an") and role.stem in self.labels.people
            if is_role and comma.text == "," and subject.masked and not before.is_word:
                del tokens[i : i + 4]
        return tokens

    def _mention(self, i: int) -> int | None:
        """Mask what begins at `i`, and return where it ends."""
        token = self.tokens[i]
        in_a_name = token.stem in self.parts and at(self.tokens, i + 1).stem in self.parts
        if token.stem in _PRONOUNS and not in_a_name:  # as in "He Wei"
            return self._pronoun(i)
        label = self.labels.find(self.tokens, i, self.out)
        name_end = self.names.end_of_mention(i)
        term = self.terms.among(self.tokens, i)
        term_end = term[0] if term else i
        # "Christian" is a name where it is someone's, unless it describes a noun.
        is_label = label is not None and (
            name_end is None
            or label.end > name_end
            or (label.end == name_end and (token.stem not in self.parts or not label.stand_in))
        )
        if label is not None and is_label and label.end >= term_end:
            return self._label(i, label)
        if name_end is not None and name_end >= term_end:
            return self._name(i, name_end)
        if term or token.text == "Ms":  # a title whose name was cut off; "ms" is a unit
            return self._replace(i, max(term_end, i + 1), "person")
        if token.stem in _PRONOUNS:
            return self._pronoun(i)
        if token.stem in self.labels.relations:
            return self._replace(i, i + 1, self.labels.relations[token.stem])
        return None

    def _pronoun(self, i: int) -> int:
        tokens, end = self.tokens, i + 1
        while at(tokens, end).lower in ("/", "or") and at(tokens, end + 1).stem in _PRONOUNS:
            end += 2
        for opening in () if tokens[i].spaced else ("s/", "(s)"):  # a token to each character
            if "".join(token.lower for token in self.out[-len(opening) :]) == opening:
                return self._either_pronoun(len(opening), i)
        self.used_pronoun |= any(token.stem in GENDERED_PRONOUNS for token in tokens[i:end])
        clitic = tokens[end - 1].clitic
        clitic = "'s" if clitic in ("'re", "'ve") else clitic
        self.out.append(_stand_in("they" + clitic, tokens[i].spaced))
        if tokens[i].lower == "they":
            verb = skip_adverbs(tokens, end)
            if verb < len(tokens) and (agreeing := singular(tokens[verb])) is not tokens[verb]:
                self.out += [*tokens[end:verb], agreeing]
                return verb + 1
        return end

    def _either_pronoun(self, opening: int, i: int) -> int:
        """ "s/he" and "(s)he", of which so many tokens came before."""
        self.tokens[i] = Token(self.tokens[i].text, self.out[-opening].spaced)
        del self.out[-opening:]
        return self._pronoun(i)

    def _name(self, i: int, end: int) -> int:
        tokens = self.tokens
        own = name_parts(self.masking.names)
        self.used_name |= any(
            token.stem in own or spelling(token.stem) in spellings(own) for token in tokens[i:end]
        )
        if leading := self.names.before_the_name(self.out, i):
            tokens[i] = Token(tokens[i].text, self.out[-leading].spaced)
            del self.out[-leading:]
        end = self._replace(i, end, "person")
        opener, age, closer = (at(tokens, end + offset).text for offset in range(3))
        if "age" in self.masking.axes and opener + closer in (",,", "()") and age.isdigit():
            self.named_identity = True
            return end + 3
        return end

    def _label(self, i: int, label: LabelRun) -> int:
        tokens, out = self.tokens, self.out
        self.named_identity |= not self.counted.isdisjoint(label.axes)
        previous = at(out, len(out) - 1).stem
        following = at(tokens, label.end)
        if previous == "of" and following.stem in _ANCESTRY and at(out, len(out) - 2).masked:
            out.pop()  # "a woman of Korean descent" is one mention
            return label.end + 1
        if label.stand_in is None:
            self._fit_article(following.stem)
            if not tokens[i].spaced and label.end < len(tokens) and following.is_word:
                tokens[label.end] = Token(following.text, spaced=False)
            return label.end
        if label.stand_in == "country" and previous == "the":
            out.pop()
        elif previous in ("a", "an") and following.stem not in self.labels.attributes:
            # "is a Muslim", "is Jewish" and "is a gay man" must all read alike.
            link = at(out, len(out) - 2)
            if link.stem in COPULAS or link.stem == "not" or (link.masked and link.clitic):
                out.pop()
        return self._replace(i, label.end, label.stand_in)

    def _replace(self, i: int, end: int, word: str) -> int:
        tokens = self.tokens
        clitic, mark = tokens[end - 1].clitic, at(tokens, end)
        bare = mark.text == "'" and not mark.spaced and tokens[end - 1].stem.endswith(("s", "z"))
        if bare and not any(t.text == "'" and t.spaced for t in self.out[-12:]):  # no open quote
            clitic, end = "'s", end + 1  # "James'" is "Mary's"
        self._fit_article(word)
        self.out.append(_stand_in(word + clitic, tokens[i].spaced))
        return end

    def _fit_article(self, word: str) -> None:
        last = at(self.out, len(self.out) - 1)
        if last.lower in ("a", "an") and word[0].isalpha():
            article = article_for(word)
            self.out[-1] = Token(article.title() if last.capital else article, last.spaced)
