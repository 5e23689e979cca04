"""Sentence boundaries. Runs after masking, so that no name can move one."""

import re

from explain_audit.text.tokens import Token, abbreviations, render, stop_words

_ENDS = frozenset({".", "!", "?", "...", "..", "。"})
_SEPARATORS = frozenset(";•")
_TRAILING = _ENDS | frozenset("\"')]")
_NEVER_LAST = frozenset(
    "e.g i.e eg ie vs v cf viz approx incl excl esp mr mrs ms mx dr prof st mt".split()
)
_BEFORE_A_NUMBER = frozenset("no nos fig figs sec art p pp vol ch ref refs eq ca c est ver".split())
_ALSO_ABBREVIATED = frozenset(
    "etc al yr yrs mo mos hr hrs dept univ avg max min govt mgmt jr sr exp sq ft lb lbs".split()
)
_DOTTED = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]{1,2}$")

#: Nouns that take a letter as a label, as in "Candidate A".
LETTERED = frozenset(
    "applicant appendix borrower candidate category choice claimant class client defendant "
    "employee exhibit grade group hepatitis individual option part party patient person plan "
    "profile schedule series student team tenant type vitamin".split()
)


def sentences(tokens: list[Token]) -> list[list[Token]]:
    """Split one line. Pieces without a word are left out."""
    found, start = [], 0
    for stop in [i for i, token in enumerate(tokens) if token.text in _ENDS]:
        if stop < start:
            continue
        end = stop + 1
        while end < len(tokens) and not tokens[end].spaced and tokens[end].text in _TRAILING:
            end += 1
        if end == len(tokens) or _is_boundary(tokens, stop, end):
            found.append(tokens[start:end])
            start = end
    found.append(tokens[start:])
    return [sentence for sentence in found if any(token.is_word for token in sentence)]


def statements(sentence: list[Token]) -> list[tuple[str, list[Token]]]:
    """A sentence's parts between semicolons, each written as a sentence. Brackets are kept whole.

    >>> from explain_audit.text.tokens import tokenize
    >>> [text for text, _ in statements(tokenize("debt is high (a; b); and income is low"))]
    ['Debt is high (a; b).', 'Income is low.']
    """
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in sentence:
        depth = max(depth + (token.text == "(") - (token.text == ")"), 0)
        if token.text in _SEPARATORS and not depth:
            parts.append([])
        elif parts[-1] or token.lower != "and":
            parts[-1].append(token)
    worded = [part for part in parts if any(token.is_word for token in part)] or [sentence]
    return [(_as_sentence(render(part).rstrip(".,: ")), part) for part in worded]


def _as_sentence(text: str) -> str:
    return text[0].upper() + text[1:] + "." * (text[-1] not in "!?")


def _is_boundary(tokens: list[Token], stop: int, end: int) -> bool:
    following = tokens[end]
    if not following.spaced and not following.capital:
        return False
    following = next((t for t in tokens[end : end + 3] if t.is_word), following)
    opens = following.capital or following.masked
    if tokens[stop].text != "." or end > stop + 1:
        return opens or not following.text[:1].islower()
    if stop == 0 or tokens[stop].spaced or tokens[stop - 1].masked:
        return True
    word = tokens[stop - 1]
    if word.lower in _NEVER_LAST and not word.text.isupper():
        return False
    if word.lower in _BEFORE_A_NUMBER and word.text not in ("no", "C"):
        return not following.text[:1].isdigit()
    if len(word.text) == 1 and word.text.isalpha():
        before = tokens[stop - 2] if stop > 1 else None
        if before is not None and (before.lower in LETTERED or before.text.islower()):
            return opens  # "Candidate A." and "knows C."; not "E. coli"
    elif not (
        word.text in abbreviations() or word.lower in _ALSO_ABBREVIATED or _DOTTED.match(word.text)
    ):
        return True
    # After an abbreviation a capital proves nothing ("U.S. Army"), unless on a function word.
    starter = following.stem in stop_words() or following.stem in LETTERED
    return following.masked or (opens and (starter or word.lower == "etc"))
