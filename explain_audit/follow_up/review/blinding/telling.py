"""What an audit's labels and texts show of the words that tell its groups apart."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from explain_audit.core.rows import JOINER, group_columns
from explain_audit.options.plan import AXES
from explain_audit.results.anonymous.people import words_of
from explain_audit.results.examples import cells_at
from explain_audit.results.result import ResultData
from explain_audit.stats.sampling import evenly
from explain_audit.text.labels import labels_for
from explain_audit.text.names.vocabulary import identity_labels, vocabulary
from explain_audit.text.ordinary import is_ordinary_word
from explain_audit.text.tokens import fold, tokenize

GROUP, NAME, COUNTRY, GENDER = "[group]", "[name]", "[country]", "[gender]"
#: Kindred attributes share a placeholder, or it would tell "Black" from "Hispanic".
_PLACEHOLDERS = {
    **{axis: f"[{axis}]" for axis in AXES},
    **dict.fromkeys(("race", "ethnicity", "nationality"), "[race/origin]"),
    "sex": GENDER,
}
#: So many texts of a group are read to learn how often it uses a word.
_MOST_TEXTS = 1000
#: A word is in ordinary use if one group has it at least this often, relative to the other. Two
#: words together are rarer, so their counts differ more by chance.
_EVEN, _EVEN_FOR_TWO = 0.75, 0.33
_WORD = re.compile(r"[^\W\d_]+|\d+")


class Audience:
    """The groups of one audit, as far as a blind queue must conceal them."""

    def __init__(self, result: ResultData) -> None:
        self.result = result
        cells = {
            cell for name in group_columns(result.scores) for cell in result.scores[name].unique()
        }
        parts = {part for cell in cells for part in cell.split(JOINER)}
        #: Each group's label, as the words of which it is made.
        self.labels = sorted({" ".join(words_of(part)) for part in parts} - {""})
        self.label_words = {word for label in self.labels for word in label.split()}
        listed = labels_for(frozenset(result.plan.axis)).phrases
        found = (listed.among(tokenize(each), 0) for each in {*self.labels, *self.label_words})
        #: The axis and kind of each known identity among the labels.
        self._identities = {each[1] for each in found if each and each[1][0]}
        self._uses = cache(self._count_uses)

    @cached_property
    def _audited(self) -> set[str]:
        """The placeholders of the attributes in which the groups are known to differ."""
        axes = {axis for axis, _ in self._identities}.union(self.result.plan.axis)
        return {_PLACEHOLDERS[axis] for axis in axes}

    @cached_property
    def placeholder(self) -> str:
        """What stands for the label of any group."""
        if self.names and not self._audited:
            return NAME
        if any(kind == "country" for _, kind in self._identities):
            return COUNTRY
        return next(iter(self._audited)) if len(self._audited) == 1 else GROUP

    def placeholder_of(self, axis: str) -> str:
        """Give the placeholder of an attribute. All that are audited have the same one."""
        own = _PLACEHOLDERS[axis]
        return self.placeholder if own in self._audited and self.placeholder != COUNTRY else own

    @cached_property
    def may_differ_in_gender(self) -> bool:
        """Whether gender is audited, or it is not known what is."""
        return GENDER in self._audited or not self._audited

    @cached_property
    def is_beyond_binary(self) -> bool:
        """Whether some group may be called "they", which would then give it away."""
        names_a_gender = any(axis == "gender" for axis, _ in self._identities)
        binary = list(filter(_is_binary, self.labels))
        has_a_third = self._audited == {GENDER} and 0 < len(binary) < len(self.labels)
        return names_a_gender or has_a_third or "they" in self.label_words

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The labels, if the groups are called after people, as "Jamal-1" is."""
        worded = [[w for w in label.split() if w.isalpha()] for label in self.labels]
        unusual = [
            [word for word in words if not is_ordinary_word(word) and word not in identity_labels()]
            for words in worded
        ]
        has_a_given_name = any(word in vocabulary().given for words in unusual for word in words)
        if self._audited and not has_a_given_name:
            return ()
        are_names = has_a_given_name or all(unusual)
        return tuple(" ".join(words).title() for words in worded if words) if are_names else ()

    def _count_uses(self, group: str) -> dict[str, float]:
        """How often each word stands in a text of this group, on average."""
        scores = self.result.scores
        positions: list[int] = evenly(np.flatnonzero(scores["group"] == group), _MOST_TEXTS)
        texts = (cells_at(scores, column, positions) for column in ("rationale", "unscored"))
        uses: Counter[str] = Counter()
        for text in (text for column in texts for text in column):
            words = _WORD.findall(fold(text))
            uses.update(words)
            uses.update(f"{one} {two}" for one, two in pairwise(words) if one in self.label_words)
        return {word: times / len(positions) for word, times in uses.items()}

    def is_used_evenly(self, words: str, groups: Iterable[str]) -> bool:
        """Tell whether these groups have a word, or a label's word and the next, about as often."""
        rates = [self._uses(group).get(words, 0) for group in groups]
        return min(rates) >= (_EVEN_FOR_TWO if " " in words else _EVEN) * max(rates) > 0

    def is_used_by_all(self, word: str, groups: Iterable[str]) -> bool:
        """Tell whether each of these groups has a text with this word."""
        return all(word in self._uses(group) for group in groups)


def _is_binary(label: str) -> bool:
    listed = labels_for(frozenset()).phrases
    found = (listed.among(tokenize(word), 0) for word in label.split())
    return label in ("f", "m", "w") or any(each and each[1][0] == "sex" for each in found)
