"""Single words that turn a clause round, such as "less" for "more" or "must" for "may".

A clause's vector hardly shows them, and they are no topics. So each is a feature of its own, whose
gap counts only if the other side gets its opposite, or another degree of it, in the same place.
"""

from array import array
from collections.abc import Sequence

import numpy as np
import pandas as pd

from explain_audit.analyses.common.clauses import Clauses
from explain_audit.analyses.reasons.features import WORD, Feature, Marks
from explain_audit.analyses.reasons.parts_of_speech import NOUN, usual_part
from explain_audit.analyses.reasons.thesaurus import shipped_thesaurus
from explain_audit.text.tokens import remembered


def find_words(clauses: Clauses) -> np.ndarray:
    """List each such word as the row of its clause, and its position in that clause."""
    found = array("i")
    for row in range(len(clauses)):
        for position, token in enumerate(clauses.tokens(row)):
            if _has_contrasts(token.lower) and not token.masked:
                found.extend((row, position))
    return np.reshape(found, (-1, 2))


def word_marks(clauses: Clauses, found: np.ndarray) -> Marks:
    """Mark the clauses with the words that were found in them."""
    rows, positions = found.T
    places = zip(
        clauses.sentence[rows].tolist(), (clauses.table[rows, 1] + positions).tolist(), strict=True
    )
    written = [clauses.sentences[sentence][position].lower for sentence, position in places]
    codes, words = pd.factorize(np.array(written, dtype=object))
    return Marks.of([Feature(WORD, (), word) for word in words], rows, codes)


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
