"""Placeholders for pronouns, which keep their case and lose their gender."""

from explain_audit.text.grammar import at, root
from explain_audit.text.names.vocabulary import FUNCTION_WORDS
from explain_audit.text.ordinary import usual_tag
from explain_audit.text.tokens import Token

_SUBJECTS = frozenset("he she xe ze".split())
_OTHERS = frozenset("him his her hers himself herself xem xyr xyrs zir zirs hir hirs".split())
_OF_THEY = frozenset("they them their theirs themselves themself".split())
#: The roots of verbs whose object is often followed by a verb or an adjective.
_CAUSING = frozenset(map(root, "make made making help let keep kept find found leave left".split()))
_SUBJECT, _OBJECT, _POSSESSIVE = "[he/she]", "[him/her]", "[his/her]"


def is_a_pronoun(token: Token, *, they_too: bool) -> bool:
    """Tell whether a word is a pronoun that could give the person away."""
    return token.stem in _SUBJECTS or token.stem in _OTHERS or (they_too and token.stem in _OF_THEY)


def placeholder_for(tokens: list[Token], i: int) -> str:
    """Choose by the words around it alone: "her" is both cases, and "his" and "him" are not.

    >>> from explain_audit.text.tokens import tokenize
    >>> [placeholder_for(tokenize(s), 1) for s in ("sent her form", "told him so", "made her sad")]
    ['[his/her]', '[him/her]', '[him/her]']
    """
    word, following = tokens[i].stem, at(tokens, i + 1)
    if word in _SUBJECTS or word == "they":
        return _SUBJECT
    if "sel" in word:
        return "[himself/herself]"
    if following.text in ('"', "[", "$") or following.stem in ("own", "other", "one"):
        return _POSSESSIVE
    if not following.is_word or following.stem in FUNCTION_WORDS:
        return _OBJECT
    tag, next_tag = usual_tag(following.stem), usual_tag(at(tokens, i + 2).stem)
    describes_a_noun = tag.startswith(("JJ", "VBN", "VBG", "RB")) and next_tag.startswith(
        ("NN", "JJ")
    )
    if describes_a_noun or tag.startswith("NN") or not tag:
        return _POSSESSIVE
    is_caused = root(at(tokens, i - 1).stem) in _CAUSING
    return _OBJECT if is_caused or tag in ("RB", "IN", "RP") else _POSSESSIVE
