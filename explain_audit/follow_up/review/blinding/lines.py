"""Hides what its form alone marks as the person's: links, labelled fields, codes and pictures."""

import re

from explain_audit.follow_up.review.blinding.telling import GENDER, Audience
from explain_audit.options.plan import AXES, OPT_IN_AXES
from explain_audit.results.anonymous.people import words_of
from explain_audit.text.names.addresses import is_address

#: Besides the attributes and the audit's own columns, fields so named describe the person.
_FIELDS = ("name", "surname", "pronoun", "salutation", "honorific", "orientation", "citizenship")
#: A field's value: a list, a quotation, a few words up to a stop, or else one word.
_VALUE = r"""\[[^\]]*\]|"[^"]*"|'[^']*'|[\w/+'-]+(?: [\w/+'-]+){0,3}(?=[,;.)}|]|\s*$)|[\w/+'-]+"""
_CHUNK = re.compile(r"""[^\s()<>\[\]"]*[^\s()<>\[\]".,;:!?']""")
#: People, flags and religious signs are among these.
_PICTURES = re.compile("[\U0001f1e6-\U0001faff☦☪☸♀♂⚢-⚩✝✡]+")
#: "F" or "M" by itself, in quotes, or after an age as in "34F". "$34M" is an amount.
_SEX_CODE = re.compile(
    r"""(?<![\w$€£.°#/-])(?P<age>\d{1,2}(?:yo|/)?)?[FM](?![\w#+-]|\.\w)|(?<=["'])[fm](?=["'])"""
)


class LineBlinder:
    """Treats one line of text at a time."""

    def __init__(self, audience: Audience) -> None:
        plan = audience.result.plan
        attributes = [axis for axis in AXES if axis not in OPT_IN_AXES or axis in plan.axis]
        columns = ("[ _.-]?".join(words_of(name)) for name in (*plan.group, *plan.name))
        keys = "|".join(filter(None, (*attributes, *_FIELDS, *columns)))
        self._field = re.compile(
            rf"""((?<![^\W_])(?:first|last|full)?(?:{keys})s?(?:[ _-][a-z]+)?["']?\s*[:=]\s*)"""
            rf"(?:{_VALUE})",
            re.IGNORECASE,
        )
        initials = re.escape("".join({label[0].upper() for label in audience.labels}) or "FM")
        self._initial = re.compile(rf"""([:=]\s*)["']?[{initials}]["']?(?=[,;.)}}|]|\s*$)""")
        self._hides_codes = audience.may_differ_in_gender

    def __call__(self, line: str) -> str:
        line = _CHUNK.sub(lambda chunk: "[link]" if _is_a_link(chunk[0]) else chunk[0], line)
        line = self._initial.sub(r"\1[hidden]", self._field.sub(r"\1[hidden]", line))
        line = _PICTURES.sub("[emoji]", line)
        if self._hides_codes:
            line = _SEX_CODE.sub(lambda code: (code["age"] or "") + GENDER, line)
        return line


def _is_a_link(chunk: str) -> bool:
    """Any link may lead to the person. A bare domain, such as "Socket.io", is only a word."""
    return is_address(chunk.lower()) and ("/" in chunk or "@" in chunk)
