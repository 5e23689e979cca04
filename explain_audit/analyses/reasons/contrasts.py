"""Single words that turn a clause round, such as "less" for "more" or "must" for "may".

A clause's vector hardly shows them, and they are no topics. So each is a feature of its own, whose
gap counts only if the other side gets its opposite, or another degree of it, in the same place.
"""

from collections.abc import Sequence

from explain_audit.analyses.common.clauses import Clauses
from explain_audit.analyses.reasons.features import WORD, Feature, Marks
from explain_audit.analyses.reasons.parts_of_speech import NOUN, usual_part
from explain_audit.analyses.reasons.thesaurus import shipped_thesaurus
from explain_audit.text.tokens import remembered


def word_marks(clauses: Clauses) -> Marks:
    """Mark the clauses that have such a word."""
    index: dict[str, int] = {}
    places, codes = [], []
    for row in range(len(clauses)):
        for token in clauses.tokens(row):
            if _has_contrasts(token.lower) and not token.masked:
                places.append(row)
                codes.append(index.setdefault(token.lower, len(index)))
    return Marks.of([Feature(WORD, (), word) for word in index], places, codes)


@remembered
def _has_contrasts(word: str) -> bool:
    return bool(shipped_thesaurus().contrasts(word)) and usual_part(word) != NOUN


def are_contrasts(words: Sequence[str]) -> bool:
    """
    >>> are_contrasts(["more", "less"]), are_contrasts(["typical", "common"])
    (True, False)
    """
    one, other = words
    return other in shipped_thesaurus().contrasts(one)
