"""Reads a page back, with none of the code that wrote it."""

import math
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

import pandas as pd

_NUMBER = re.compile(r"n/a|[-+]?inf|[-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?")


@dataclass
class Element:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    def all(self, tag=None, **attributes):
        """Descendants. `data_row=True` asks only that the attribute be there."""
        wanted = {name.strip("_").replace("_", "-"): value for name, value in attributes.items()}
        return [
            element
            for element in self._descendants()
            if tag in (None, element.tag)
            and all(
                name in element.attributes
                if value is True
                else element.attributes.get(name) == value
                for name, value in wanted.items()
            )
        ]

    def _descendants(self):
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child._descendants()

    def one(self, tag=None, **attributes):
        (element,) = self.all(tag, **attributes)
        return element

    @property
    def text(self):
        parts = (child if isinstance(child, str) else child.text for child in self.children)
        return "" if self.tag in ("style", "script") else "".join(parts)


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("document", {})]

    def handle_startendtag(self, tag, attrs):
        self.open[-1].children.append(Element(tag, dict(attrs)))

    def handle_starttag(self, tag, attrs):
        self.handle_startendtag(tag, attrs)
        if tag not in ("meta", "link"):
            self.open.append(self.open[-1].children[-1])

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html):
    parser = _Parser()
    parser.feed(html)
    (document,) = parser.open
    return document


def numbers(text):
    return _NUMBER.findall(text)


def is_rounding_of(written, value):
    """Whether `written` is within half a unit of its last digit from `value`."""
    if written == "n/a" or pd.isna(value):
        return written == "n/a" and pd.isna(value)
    if math.isinf(value):
        return float(written) == value
    digits, _, exponent = written.replace(",", "").partition("e")
    step = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    return abs(float(written.replace(",", "")) - value) <= step / 2 * (1 + 1e-6)
