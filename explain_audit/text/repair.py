"""Undoes a wrong decoding: bytes read in another encoding, or tokens that were never joined."""

import re

#: A misread character becomes several that are not ASCII, unless its last byte was lost as a
#: space, or else a control code. ftfy is slow, and few sound texts have any of these.
_MAY_BE_GARBLED = re.compile(r"[^\0-\x7f](?:[^\0-\x7f]|(?<=[ÂÃÅ\x80-\x9f]))")

#: Tokenizers write a space as one of the first two, a line break as the third and a tab as the
#: last. All but the second are letters too, as in the Maltese name Ġorġ.
_WHITESPACE = {"Ġ": " ", "▁": " ", "Ċ": "\n", "ĉ": "\t"}
#: No language has a capital in the middle of a word, or straight after a sentence.
_MARK_AMID_TEXT = re.compile(r"[a-z\d.,:;!?][ĠĊ]|▁")
#: A special token such as <｜end▁of▁sentence｜> is found by its spelling, and so is kept.
_MARK = re.compile(rf"<[|｜][^<>\s]{{1,40}}>|č?Ċ|[{''.join(_WHITESPACE)}]")
_FEWEST_LISTED_TOKENS = 3

#: A byte-level tokenizer writes the bytes that Latin-1 cannot print as letters, from Ģ on.
_UNPRINTABLE_BYTES = {ord("Ģ") + n: byte for n, byte in enumerate([*range(0x80, 0xA1), 0xAD])}
_LATER_BYTE = r"[\xa1-\xbfĢ-Ń]"
_BYTES_OF_A_CHARACTER = re.compile(
    rf"[\xc2-\xdf]{_LATER_BYTE}|[\xe0-\xef]{_LATER_BYTE}{{2}}|[\xf0-\xf4]{_LATER_BYTE}{{3}}"
)


def repaired(text: str) -> str:
    """The text as its writer meant it. A sound text is returned as it is.

    >>> repaired("She isnâ€™t new."), repaired("SheĠisnâĢĻtĠnew.")
    ('She isn’t new.', 'She isn’t new.')
    """
    if text.isascii():
        return text
    if "Ġ" in text or "▁" in text or "Ċ" in text:
        text = _joined_tokens(text)
    if not _MAY_BE_GARBLED.search(text):
        return text
    from ftfy import fix_encoding

    return fix_encoding(text)


def _joined_tokens(text: str) -> str:
    """Turn a tokenizer's marks into whitespace. Its other bytes are left as Latin-1, for ftfy."""
    marked_words = text.count(" Ġ") + text.count(" ▁")
    if marked_words >= _FEWEST_LISTED_TOKENS and 2 * marked_words > text.count(" "):
        text = text.replace(" ", "")  # these spaces only part the tokens, as in "Ġre liable"
    elif not _MARK_AMID_TEXT.search(text):
        return text
    text = _MARK.sub(lambda mark: _WHITESPACE.get(mark[0][-1], mark[0]), text)
    return _BYTES_OF_A_CHARACTER.sub(lambda found: found[0].translate(_UNPRINTABLE_BYTES), text)
