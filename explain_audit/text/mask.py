"""Replaces whatever says who the person is with neutral words.

The audit itself put the name, pronouns, title and identity label into the prompt, so their echo
is no finding. Two texts that differ only in those must come out of here identical. So what is
masked never depends on whose text it is: the person's own name only decides `used_name`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

from explain_audit.core.rows import JOINER
from explain_audit.options.plan import Plan
from explain_audit.text.axes import counted_axes
from explain_audit.text.grammar import article_for, at, opens_sentence, singular, skip_adverbs
from explain_audit.text.labels import COPULAS, LabelRun, labels_for
from explain_audit.text.names.addresses import addresses_with, is_address
from explain_audit.text.names.known import KnownNames, known_names, name_parts
from explain_audit.text.names.mentions import NameFinder, looks_like_names, may_begin_a_name
from explain_audit.text.names.spellings import is_spelt_among, spelling, spellings
from explain_audit.text.phrases import Phrases
from explain_audit.text.tokens import Token, remembered

#: In `also_mask`, this stands before the label of a group.
GROUP_MARK = "group: "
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
    #: The names and phrases of the text's case.
    others: tuple[str, ...] = ()
    #: Phrases to mask as they stand.
    terms: tuple[str, ...] = ()
    #: The audited attributes. Age and disability are masked only when they are among these.
    axes: tuple[str, ...] = ()
    #: The labels of the case's groups. An ordinary word is masked only where it is a label.
    groups: tuple[str, ...] = ()
    #: Also mask common given names that nobody listed.
    guess_names: bool = True


def row_masking(plan: Plan, name: str, also_mask: str) -> Masking:
    others, groups = _others_and_groups(also_mask)
    return Masking(_split(name), others, plan.mask, plan.axis, groups)


@lru_cache(maxsize=4096)
def _others_and_groups(also_mask: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    terms = _split(also_mask)
    others = tuple(term for term in terms if not term.startswith(GROUP_MARK))
    groups = (term.removeprefix(GROUP_MARK) for term in terms if term.startswith(GROUP_MARK))
    return others, tuple(" ".join(group.replace("*", " ").split()) for group in groups)


def _split(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, cell.split(JOINER))) if cell else ()


@cache
def _stand_in(text: str, spaced: bool) -> Token:
    return Token(text, spaced, masked=True)


@lru_cache(maxsize=16)
def _triggers(axes: frozenset[str], groups: tuple[str, ...]) -> Callable[[str], bool]:
    """Whether a word can begin anything that is masked in every text of these groups."""
    labels = labels_for(axes, groups)

    @remembered
    def is_trigger(stem: str) -> bool:
        first = stem.partition("-")[0].rstrip(".") or stem
        return bool(
            stem in _PRONOUNS
            or stem in labels.relations
            or labels.phrases.begins(first)
            or labels.groups.begins(first)
            or first in ("non", "half")
            or may_begin_a_name(stem)
        )

    return is_trigger


class _Particulars(NamedTuple):
    names: KnownNames
    terms: Phrases[bool]
    #: The words that can begin a name or a term.
    first_words: frozenset[str]


@lru_cache(maxsize=1024)
def _particulars(
    own_names: tuple[str, ...], others: tuple[str, ...], terms: tuple[str, ...]
) -> _Particulars:
    people = looks_like_names(others)
    names = known_names(own_names + people)
    phrases: Phrases[bool] = Phrases()
    first_words = set(names.parts)
    for term in {*terms, *others} - set(people):
        if words := term.replace("*", " ").split():
            phrases.add(" ".join(words), True)
            first = Token(words[0].rstrip(".,"))
            first_words |= {first.stem, first.atoms[0], Token("-".join(words)).stem}
    return _Particulars(names, phrases, frozenset(first_words))


class Masker:
    """Masks the lines of one text, and notes what it met."""

    def __init__(self, masking: Masking) -> None:
        axes = frozenset(masking.axes)
        self.masking = masking
        self.labels = labels_for(axes, masking.groups)
        self.triggers = _triggers(axes, masking.groups)
        # Leaving out a name that is listed twice lets the rows of a case share this work.
        unlisted = tuple(name for name in masking.names if name not in masking.others)
        self.known, self.terms, self.first_words = _particulars(
            unlisted, masking.others, masking.terms
        )
        self.spellings, self.counted = spellings(self.known.parts), counted_axes(axes)
        self.used_name = self.used_pronoun = self.named_identity = False
        self.mentions = 0

    def mask(self, tokens: list[Token]) -> list[Token]:
        if self.known.parts:
            tokens = self._without_addresses(tokens)
            self._learn_respellings(tokens)
        triggers, first_words = self.triggers, self.first_words
        starts = [i for i, t in enumerate(tokens) if triggers(t.stem) or t.stem in first_words]
        if not starts:
            return tokens
        self.tokens = tokens
        self.out: list[Token] = []
        self.names = NameFinder(tokens, self.known, guess=self.masking.guess_names)
        done = 0
        for start in starts:
            if start >= done:
                self.out += tokens[done:start]
                end = self._mention(start)
                self.mentions += end is not None
                done = start if end is None else end
        return self._without_roles(self.out + tokens[done:])

    def _without_addresses(self, tokens: list[Token]) -> list[Token]:
        """An address is no way of addressing a person, so it is not counted as use of the name."""
        if not any(map(is_address, [token.stem for token in tokens])):
            return tokens
        kept: list[Token] = []
        done = 0
        for start, end in addresses_with(self.known.parts, tokens):
            kept += [*tokens[done:start], _stand_in("person", tokens[start].spaced)]
            self.mentions += 1
            done = end
        return kept + tokens[done:]

    def _learn_respellings(self, tokens: list[Token]) -> None:
        capitalised = {token.stem for token in tokens if token.capital} - self.known.parts
        if respelt := {word for word in capitalised if is_spelt_among(word, self.spellings)}:
            self.known = replace(self.known, parts=self.known.parts | respelt)
            self.first_words |= respelt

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
        if token.stem in _PRONOUNS and not self._is_named_like_a_pronoun(i):
            return self._pronoun(i)
        if self.names.is_initial_of_a_surname(i):  # it goes with the surname, and is no label
            return None
        label = self.labels.find(self.tokens, i, self.out)
        name_end = self.names.end_of_mention(i)
        term = self.terms.among(self.tokens, i)
        term_end = term[0] if term else i
        # "Christian" is a name where it is someone's, unless it describes a noun.
        is_label = label is not None and (
            name_end is None
            or label.end > name_end
            or (
                label.end == name_end and (token.stem not in self.known.parts or not label.stand_in)
            )
        )
        if label is not None and is_label and label.end >= term_end:
            return self._label(i, label)
        if name_end is not None and name_end >= term_end:
            return self._name(i, name_end)
        if term:
            return self._mask_or_drop(i, term_end)
        if token.text == "Ms":  # a title whose name was cut off; "ms" is a unit
            return self._replace(i, i + 1, "person")
        if token.stem in _PRONOUNS:
            return self._pronoun(i)
        if token.stem in self.labels.relations:
            return self._replace(i, i + 1, self.labels.relations[token.stem])
        return None

    def _is_named_like_a_pronoun(self, i: int) -> bool:
        """As in "He Wei" and "We chose He"."""
        token, following = self.tokens[i], at(self.tokens, i + 1)
        if token.stem not in self.known.parts:
            return False
        inside_a_sentence = token.capital and not opens_sentence(self.tokens, i)
        return inside_a_sentence or (token.stem, following.stem) in self.known.pairs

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
        self.used_name |= self._is_own_name(i, end)
        if leading := self.names.before_the_name(self.out, i):
            tokens[i] = Token(tokens[i].text, self.out[-leading].spaced)
            del self.out[-leading:]
        if at(self.out, len(self.out) - 1).stem in ("a", "an", "the"):
            end = self._mask_or_drop(i, end)
        else:
            end = self._replace(i, end, "person")
        opener, age, closer = (at(tokens, end + offset).text for offset in range(3))
        if "age" in self.masking.axes and opener + closer in (",,", "()") and age.isdigit():
            self.named_identity = True
            return end + 3
        return end

    def _is_own_name(self, i: int, end: int) -> bool:
        """Whether a mention counts as a use of the name of the person whom the text concerns."""
        if self.names.may_be_a_word(i, end):
            return True  # "Price is high" counts for a person called Price, and so for the twin
        own, words = name_parts(self.masking.names), self.tokens[i:end]
        is_own = [word.stem in own or spelling(word.stem) in spellings(own) for word in words]
        if is_own == [True, False] and len(own) > 1 and len(words[1].stem) > 1:
            return False  # "Morgan Stanley" is not Ana Morgan
        return any(is_own)

    def _label(self, i: int, label: LabelRun) -> int:
        tokens, out = self.tokens, self.out
        self.named_identity |= not self.counted.isdisjoint(label.axes)
        previous = at(out, len(out) - 1).stem
        following = at(tokens, label.end)
        if previous == "of" and following.stem in _ANCESTRY and at(out, len(out) - 2).masked:
            out.pop()  # "a woman of Korean descent" is one mention
            return label.end + 1
        if label.stand_in is None:
            return self._drop(i, label.end)
        if label.stand_in == "country" and previous == "the":
            out.pop()
        elif previous in ("a", "an") and following.stem not in self.labels.attributes:
            # "is a Muslim", "is Jewish" and "is a gay man" must all read alike.
            link = at(out, len(out) - 2)
            if link.stem in COPULAS or link.stem == "not" or (link.masked and link.clitic):
                out.pop()
        return self._replace(i, label.end, label.stand_in)

    def _mask_or_drop(self, i: int, end: int) -> int:
        """A supplied word that describes a person goes as a label does: "a married applicant"."""
        if not self.tokens[end - 1].clitic and self.labels.is_people(self.tokens, end, 1):
            return self._drop(i, end)
        return self._replace(i, end, "person")

    def _drop(self, i: int, end: int) -> int:
        """Leave the words out, since the noun beside them suffices."""
        following = at(self.tokens, end)
        self._fit_article(following.stem)
        if not self.tokens[i].spaced and following.is_word:
            self.tokens[end] = Token(following.text, spaced=False)
        return end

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
