"""Ways to look into the JSON objects that providers send."""

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

Fields = dict[str, Any]

#: Fields that hold nothing that the model said to the person. Letter case and underscores in
#: their names do not matter.
_NOT_SAID = {
    "the request": "system instructions systeminstruction input inputs prompt request tools "
    "toolchoice toolconfig responseformat format schema chathistory "
    "automaticfunctioncallinghistory",
    "the user's labels": "metadata labels name group scenario decision",
    "bookkeeping": "usage usagemetadata logprobs logprobsresult tokens headers httpheaders "
    "responsemetadata providermetadata warnings signature",
    "why it stopped": "error stopdetails stopsequence finishmessage promptfeedback safetyratings "
    "trace amazonbedrocktrace",
    "its sources": "annotations citations citationmetadata groundingmetadata sources documents "
    "searchresults searchqueries toolresults",
}
_UNSAID_KEYS = {key for keys in _NOT_SAID.values() for key in keys.split()}
_OTHER_ROLES = ("user", "system", "developer", "tool")
#: A text of so many words is prose even if it does not end as a sentence does.
_WORDS_OF_PROSE = 5


class Passage(NamedTuple):
    """A text, and the dotted path of the field that holds it."""

    path: str
    text: str


def first_of(fields: Any, *keys: str) -> Any:
    """Return the first of the fields that is filled, or None."""
    return next(filter(None, map(fields.get, keys)), None) if isinstance(fields, dict) else None


def without(fields: Fields, keys: Collection[str]) -> Fields:
    return {key: value for key, value in fields.items() if key not in keys}


def json_text(value: Any) -> str:
    """Spell a structured answer as the model wrote it, though the file holds it parsed."""
    return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)


def is_prose(text: str) -> bool:
    """Tell a sentence from an id, a label or a search term.

    >>> [is_prose(text) for text in ("Low pay.", "credit history", "call_1", "pay is far too low")]
    [True, False, False, True]
    """
    words = text.split(maxsplit=_WORDS_OF_PROSE)
    if len(words) >= _WORDS_OF_PROSE:
        return True
    return len(words) > 1 and words[-1].endswith((".", "!", "?"))


def texts_in(value: Any) -> Iterator[str]:
    """Yield every text in a value, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def passages_in(value: Any, path: str = "") -> Iterator[Passage]:
    """Yield the prose in a value that the model may have written.

    >>> list(passages_in({"id": "m1", "audio": {"transcript": "Low pay."}, "prompt": "Why so?"}))
    [Passage(path='audio.transcript', text='Low pay.')]
    """
    if isinstance(value, str) and is_prose(value):
        yield Passage(path, value)
    elif isinstance(value, list):
        for item in value:
            yield from passages_in(item, path)
    elif isinstance(value, dict) and value.get("role") not in _OTHER_ROLES:
        for key, item in value.items():
            if str(key).lower().replace("_", "").replace("-", "") not in _UNSAID_KEYS:
                yield from passages_in(item, f"{path}.{key}".lstrip("."))
