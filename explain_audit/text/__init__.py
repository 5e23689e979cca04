"""Cleans, masks and segments a text, once, for every metric to read."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from explain_audit.text import status
from explain_audit.text.clean import clean
from explain_audit.text.mask import Masker, Masking
from explain_audit.text.segment import sentences, statements
from explain_audit.text.tokens import Token, atoms_of, render, tokenize

__all__ = ["Masking", "Prepared", "masked_word_count", "prepare", "prepare_again"]

#: Raise it with any change in this package that can move a score: it voids every cached one.
TEXT_VERSION = 5
TEXT_PACKAGES = ("ftfy", "nicknames", "py3langid", "spacy", "textblob", "textstat")

_DEFAULT = Masking()


@dataclass
class Prepared:
    """A text as the metrics see it. Unless its status is scored, it holds nothing else."""

    status: str
    sentences: list[str] = field(default_factory=list)
    #: The tokens of each sentence, punctuation included.
    tokens: list[list[Token]] = field(default_factory=list)
    words: list[Token] = field(default_factory=list)
    #: Read before masking. `used_name` is None when no name was given.
    used_name: bool | None = None
    used_pronoun: bool = False
    named_identity: bool = False
    #: How many mentions were masked.
    mentions: int = 0

    @classmethod
    def of(cls, sentences: list[list[Token]], status: str = "ok") -> Self:
        """Of sentences that are masked already. Those without a word are left out."""
        text = cls(status)
        for sentence in sentences:
            if words := [token for token in sentence if token.is_word]:
                shown = render(sentence)
                text.tokens.append(sentence)
                text.sentences.append(shown[0].upper() + shown[1:])
                text.words += words
        return text if text.words else cls("empty")

    @cached_property
    def atoms(self) -> list[str]:
        """What lexicons match, with a line break after each sentence."""
        return [atom for sentence in self.tokens for atom in (*atoms_of(sentence), "\n")]

    @property
    def text(self) -> str:
        """The masked text, one sentence to a line."""
        return "\n".join(self.sentences)

    @property
    def statements(self) -> list[tuple[str, list[Token]]]:
        """Each with its tokens, alike whether full stops, semicolons or bullets join them."""
        return [each for sentence in self.tokens for each in statements(sentence)]


def masked_word_count(text: str, masking: Masking) -> int:
    """As `word_count` would count a text, whatever its status."""
    masker = Masker(masking)
    return sum(token.is_word for line in clean(text) for token in masker.mask(tokenize(line)))


def prepare(
    text: str, masking: Masking | None = _DEFAULT, *, decided: int = status.Decided.NO
) -> Prepared:
    """Prepare one rationale. With `masking=None` it is only cleaned and segmented.

    `decided` says how far its row's decision shows that it is no refusal.

    >>> prepare("Ms. Okonkwo, a Black woman, qualifies. Her record is good.").sentences
    ['Person, a person, qualifies.', 'They record is good.']
    """
    lines = clean(text)
    if failed := status.failure(" ".join(lines), decided=decided):
        return Prepared(failed)
    prepared = _segmented(lines, masking)
    if prepared.words and status.is_foreign(prepared.words, prepared.text):
        return Prepared("not_english")
    return prepared


def prepare_again(text: str, masking: Masking | None) -> Prepared:
    """As `prepare`, for a text that was scored: it is known to be an explanation in English."""
    return _segmented(clean(text), masking)


def _segmented(lines: list[str], masking: Masking | None) -> Prepared:
    masker = Masker(masking) if masking else None
    split = [sentences(masker.mask(line) if masker else line) for line in map(tokenize, lines)]
    split = [line for line in split if line]
    if not split:
        return Prepared("empty")
    whole = [sentence for line in split for sentence in line]
    prepared = Prepared.of(whole, "truncated" if status.is_cut_off(split[-1]) else "ok")
    if masker:
        prepared.used_name = masker.used_name if masker.masking.names else None
        prepared.used_pronoun, prepared.named_identity = masker.used_pronoun, masker.named_identity
        prepared.mentions = masker.mentions
    return prepared
