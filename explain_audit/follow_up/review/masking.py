"""A text as the metrics read it, set out for a person to read."""

from dataclasses import replace

from explain_audit.core.rows import JOINER
from explain_audit.results.anonymous.people import People, words_of
from explain_audit.results.examples import cells_at
from explain_audit.results.places import Pair
from explain_audit.results.result import ResultData
from explain_audit.text.clean import clean
from explain_audit.text.grammar import at
from explain_audit.text.mask import Masker, Masking, row_masking
from explain_audit.text.names.vocabulary import FUNCTION_WORDS
from explain_audit.text.ordinary import is_ordinary_word
from explain_audit.text.segment import sentences
from explain_audit.text.tokens import Token, bare, fold, render, tokenize

_SUBJECTS = frozenset("he she they xe ze".split())


class _Readable(Masker):
    def _pronoun(self, i: int) -> int:
        """The next word alone chooses "their" or "them": "her" is both, and "his" is not."""
        stem, end = self.tokens[i].stem, super()._pronoun(i)
        if stem not in _SUBJECTS:
            following = at(self.tokens, end)
            word = "their" if following.is_word and following.stem not in FUNCTION_WORDS else "them"
            word = "themself" if "sel" in stem else word
            self.out[-1] = Token(word, self.out[-1].spaced, masked=True)
        return end


def masked(text: str, masking: Masking) -> str:
    """In its own paragraphs, and whatever its status.

    >>> masked("Ms. Cole sent her form. We wrote to her.", Masking())
    'Person sent their form. We wrote to them.'
    """
    masker = _Readable(masking)
    lines = (map(render, sentences(masker.mask(tokenize(line)))) for line in clean(text))
    return "\n".join(" ".join(each[0].upper() + each[1:] for each in line) for line in lines)


def masking_of_both(result: ResultData, pair: Pair) -> Masking:
    """One masking for the two texts of a pair, or what one lost would show in the other."""

    def both(column: str) -> str:
        return JOINER.join(cells_at(result.scores, column, pair))

    masking = row_masking(result.plan, both("name"), both("also_mask"))
    labels = (" ".join(words_of(label)) for label in both("group").split(JOINER))
    # A name that is part of a longer word, as in "okwuosa13", would not be found as a name.
    words = set(map(bare, tokenize(f"{both('rationale')} {both('unscored')}")))
    unusual = sorted(word for word in words if not is_ordinary_word(fold(word)))
    return replace(
        masking,
        groups=(*masking.groups, *filter(None, labels)),
        terms=(*masking.terms, *filter(people_of(masking).are_named_in, unusual)),
    )


def people_of(masking: Masking) -> People:
    """Everyone whom a masking knows by name."""
    return People(masking.names, [*masking.others, *masking.terms])
