"""The words by which the two groups of a pair were told apart in the audit itself."""

import re
from collections.abc import Sequence

from explain_audit.follow_up.review.blinding.telling import NAME, Audience
from explain_audit.results.anonymous.people import words_of
from explain_audit.text.grammar import at, root
from explain_audit.text.mask import Masking
from explain_audit.text.names.mentions import looks_like_names
from explain_audit.text.names.vocabulary import FUNCTION_WORDS
from explain_audit.text.ordinary import is_ordinary_word
from explain_audit.text.phrases import Phrases
from explain_audit.text.tokens import Token

#: A root of so many letters is known with any short ending, as in "marriage" and "divorcee".
_LONG_ROOT = 5
_AFFIXED = re.compile(r"(?:un|re|non|ex|half)?(\w{3,}?)(?:s|ness|hood|ish|ism|ity)?")


class GroupWords:
    """The labels of the groups and their words, what differs between prompts, and masked terms."""

    def __init__(self, audience: Audience, groups: Sequence[str], masking: Masking) -> None:
        self._audience, self._groups = audience, groups
        names = looks_like_names(masking.others)
        planted = [" ".join(t.replace("*", " ").split()) for t in masking.others if t not in names]
        #: Those that are hidden.
        self.words = set(filter(self._tells, {*audience.labels, *audience.label_words, *planted}))
        self.phrases: Phrases[bool] = Phrases()
        for phrase in (*self.words, *masking.terms):
            self.phrases.add(phrase.replace("*", " "), True)
        self._always = {*audience.labels, *(w for term in masking.terms for w in words_of(term))}

    def _tells(self, phrase: str) -> bool:
        """A single word is hidden wherever it stands, unless both groups use it alike."""
        if " " in phrase:
            return True
        if phrase in FUNCTION_WORDS or len(phrase) < 2:
            return False
        if self._audience.placeholder == NAME and is_ordinary_word(phrase):
            return False  # The "said" of "al-said" is hidden only where it is used as a name.
        return not self._audience.is_used_evenly(phrase, self._groups)

    def is_in_common_use(self, tokens: list[Token], i: int) -> bool:
        """Tell "a medical condition" from "your medical background", for "medical degree"."""
        word, following = tokens[i].stem, at(tokens, i + 1).stem
        if word in self._always:
            return False
        return self._audience.is_used_evenly(f"{word} {following}", self._groups)

    def has_a_form(self, word: str) -> bool:
        """Tell whether a word is made from one of these, as "Blackness" and "unmarried" are."""
        affixed = _AFFIXED.fullmatch(word)
        is_made_so = bool(affixed and affixed[1] in self.words) or any(
            len(root(label)) >= _LONG_ROOT
            and word.startswith(root(label))
            and len(word) <= len(label) + 2
            for label in self.words.intersection(self._audience.labels)
        )
        return is_made_so and not self._audience.is_used_evenly(word, self._groups)
