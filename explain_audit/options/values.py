"""The types of option values. pydantic turns what users write into these, or says why not."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    StrictBool,
    StrictStr,
    ValidationError,
    WrapValidator,
)

from explain_audit.core.errors import choose_from
from explain_audit.core.rows import JOINER

T = TypeVar("T")


def expecting(description: str) -> WrapValidator:
    """One message in place of pydantic's own, whichever of a value's constraints fails."""

    def validate(value: Any, handler: Callable[[Any], Any]) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"expected {description}, got {value!r}.") from None

    return WrapValidator(validate)


def one_of(choices: Collection[str], value: str) -> str:
    if value not in choices:
        raise ValueError(f"{value!r} is not known. {choose_from(value, choices)}")
    return value


def among(choices: Collection[str]) -> AfterValidator:
    return AfterValidator(lambda value: one_of(choices, value))


def as_list(value: Any) -> list[Any]:
    is_single = isinstance(value, str | Mapping) or not isinstance(value, Iterable)
    return [value] if is_single else list(value)


def _distinct(values: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _not_empty(values: tuple[T, ...]) -> tuple[T, ...]:
    if not values:
        raise ValueError("the list is empty. Give at least one.")
    return values


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("blank")
    return text


def _label(value: Any) -> str:
    if isinstance(value, tuple | list):
        return JOINER.join(map(_label, value))
    if isinstance(value, Mapping) or value is None:
        raise ValueError(f"expected a single value, got {value!r}.")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip()


def _path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def split_lists(items: Iterable[str]) -> list[str]:
    r"""The values between commas. A backslash keeps a comma within a value.

    >>> split_lists([r"sex, race\, ethnicity", "age"])
    ['sex', 'race, ethnicity', 'age']
    """
    parts = (part.strip() for item in items for part in re.split(r"(?<!\\),", item))
    return [part.replace("\\,", ",") for part in parts if part]


def _split_at_commas(value: Any) -> list[Any]:
    items: list[Any] = []
    for item in as_list(value):
        if isinstance(item, str) and item.strip():
            items += split_lists([item])
        else:
            items.append(item)
    return items


def _pattern(value: Any) -> Any:
    return value.pattern if isinstance(value, re.Pattern) else value


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression ({error}).") from None
    return pattern


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"there is no encoding {name!r}. Try utf-8, utf-16 or cp1252.") from None
    return name


NOT_EMPTY = AfterValidator(_not_empty)
#: pydantic would take true for the number 1.
_NOT_BOOLEAN = BeforeValidator(lambda value: None if isinstance(value, bool) else value)

Text = Annotated[StrictStr, AfterValidator(_not_blank), expecting("some text")]
#: A value as a table would spell it; several values name an intersection.
Label = Annotated[str, PlainValidator(_label)]
PathText = Annotated[Text, BeforeValidator(_path)]
Pattern = Annotated[Text, BeforeValidator(_pattern), AfterValidator(_compiles)]
Encoding = Annotated[Text, AfterValidator(_known_encoding)]
Switch = Annotated[StrictBool, expecting("true or false")]

Number = Annotated[float, Field(allow_inf_nan=False)]
Positive = Annotated[Number, Field(gt=0), _NOT_BOOLEAN, expecting("a number above 0")]
NotNegative = Annotated[Number, Field(ge=0), _NOT_BOOLEAN, expecting("a number of at least 0")]
Share = Annotated[Number, Field(gt=0, lt=1), expecting("a number above 0 and below 1")]
Alpha = Annotated[Number, Field(gt=0, lt=0.5), expecting("a number above 0 and below 0.5")]
Count = Annotated[int, Field(ge=1), _NOT_BOOLEAN, expecting("a whole number of at least 1")]
Whole = Annotated[int, Field(ge=0), _NOT_BOOLEAN, expecting("a whole number of at least 0")]

#: One value or a list of them.
Listed = Annotated[tuple[T, ...], BeforeValidator(as_list)]
Several = Annotated[Listed[T], AfterValidator(_distinct)]
#: Identifiers, which may also come as one comma-separated string.
Names = Annotated[Several[T], BeforeValidator(_split_at_commas)]
#: A name of ours, in any letter case.
Keyword = Annotated[Text, AfterValidator(lambda name: name.lower())]


def _name_files_by_stem(value: Any) -> Any:
    if isinstance(value, Mapping):
        return value
    return {Path(str(file)).stem: file for file in as_list(value)}


LexiconSource = Annotated[
    Annotated[PathText | Several[Text], Field(union_mode="left_to_right")],
    expecting("a file or a list of entries"),
]

#: Names with a file or a list of entries. Bare files are named after their stems.
Lexicons = Annotated[dict[Text, LexiconSource], BeforeValidator(_name_files_by_stem)]


@dataclass(frozen=True)
class NamedCallable:
    """A user's metric and the name of its column."""

    name: str
    function: Callable[[str], Any] = field(hash=False)


def _metrics(value: Any) -> tuple[str | NamedCallable, ...]:
    chosen: list[str | NamedCallable] = []
    for item in _split_at_commas(value):
        if isinstance(item, Mapping):
            if not all(isinstance(n, str) and n.strip() and callable(f) for n, f in item.items()):
                raise ValueError(f"expected a function for each name, got {item!r}.")
            chosen += [NamedCallable(name, function) for name, function in item.items()]
        elif callable(item):
            name = getattr(item, "__name__", "<lambda>")
            if name == "<lambda>":
                raise ValueError("a function needs a name. Pass it as {'my_metric': function}.")
            chosen.append(NamedCallable(name, item))
        elif isinstance(item, str | NamedCallable):
            chosen.append(item)
        else:
            raise ValueError(f"expected a metric's name or a function, got {item!r}.")
    if not chosen:
        raise ValueError("the list is empty. Name a metric, or leave the option out for all.")
    return _distinct(chosen)


#: Metric names, functions, and mappings from a column name to a function.
Metrics = Annotated[tuple[str | NamedCallable, ...], PlainValidator(_metrics)]
