"""Finds names inside e-mail addresses, links and handles."""

import re
from collections.abc import Collection, Iterator

from explain_audit.text.names.spellings import spelling
from explain_audit.text.tokens import Token, remembered

_SIGN_OF_AN_ADDRESS = re.compile(
    r"@\w|://|^www\.|\w\.(?:com|org|net|edu|gov|info|io|dev|me|co)(?![a-z])"
)
_AROUND_AN_ADDRESS = frozenset('()[]<>",;')


@remembered
def is_address(word: str) -> bool:
    return _SIGN_OF_AN_ADDRESS.search(word) is not None


def addresses_with(parts: Collection[str], tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The start and end of each address that holds one of these parts of names.

    Addresses run words together, so a part counts wherever it stands in one.

    >>> from explain_audit.text.tokens import tokenize
    >>> list(addresses_with({"hale"}, tokenize("See github.com/thale or help@bank.com.")))
    [(1, 4)]
    """
    for start, end in _unspaced_runs(tokens):
        words = [i for i in range(start, end) if tokens[i].is_word]
        if any(is_address(tokens[i].stem) for i in words):
            letters = "".join(tokens[i].stem for i in words)
            if any(part in letters or spelling(part) in spelling(letters) for part in parts):
                yield words[0], words[-1] + 1


def _unspaced_runs(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch between spaces, brackets and quotation marks."""
    starts = [i for i, t in enumerate(tokens) if i == 0 or t.spaced or t.text in _AROUND_AN_ADDRESS]
    return zip(starts, [*starts[1:], len(tokens)], strict=True)
