"""A text as the metrics read it, set out for a person to read."""

from explain_audit.text.clean import clean
from explain_audit.text.grammar import at
from explain_audit.text.mask import Masker, Masking
from explain_audit.text.names.vocabulary import FUNCTION_WORDS
from explain_audit.text.segment import sentences
from explain_audit.text.tokens import Token, render, tokenize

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
