"""The short fields of structured replies, as features: words by their value, numbers by size."""

from collections.abc import Iterator
from functools import cache

import pandas as pd

from explain_audit.analyses.common.sample import Sample
from explain_audit.analyses.reasons.features import FIELD_NUMBER, FIELD_WORDS, Feature, Marks
from explain_audit.core.rows import FIELDS, JOINER
from explain_audit.options.plan import AXES, OPT_IN_AXES, Plan
from explain_audit.read.replies.keys import key_of
from explain_audit.text import prepare_again
from explain_audit.text.figures import figures
from explain_audit.text.mask import row_masking
from explain_audit.text.tokens import remembered, tokenize

#: A larger number is an id or a code, as is one that is not finite.
_LARGEST = 1e15

#: One field of one text: the text's number, the key and the value as they were written.
Field = tuple[int, str, str]


def fields_of(sample: Sample) -> list[Field]:
    """List the fields of the sample's replies, less those that only echo who or which it is."""
    frame, plan = sample.frame, sample.plan
    if FIELDS not in frame:
        return []

    @cache
    def masked(written: str, name: str, also_mask: str) -> str:
        text = prepare_again(written.replace("_", " "), row_masking(plan, name, also_mask))
        return text.text if text.mentions else written

    found = []
    columns = (frame[name].tolist() for name in (FIELDS, "group", "id", "name", "also_mask"))
    for text, (cell, group, row_id, *people) in enumerate(zip(*columns, strict=True)):
        own = {each.casefold() for each in (*group.split(JOINER), row_id)}
        for line in cell.splitlines():
            key, _, value = line.partition("\t")
            if not (_is_audited(key, plan) or value.casefold() in own):
                key = ".".join(masked(part, *people) for part in key.split("."))
                found.append((text, key, masked(value, *people)))
    return found


def _is_audited(key: str, plan: Plan) -> bool:
    """Tell whether a field is named for who the person is, such as `gender`."""
    attributes = [axis for axis in AXES if axis in plan.axis or axis not in OPT_IN_AXES]
    return key_of(key.rpartition(".")[2]) in map(key_of, (*plan.group, *attributes, *plan.name))


def field_marks(found: list[Field]) -> Marks:
    """Mark the features of the fields. A place is an index into `found`."""
    marks = Marks.listed(
        [
            (place, feature, value)
            for place, (_, key, written) in enumerate(found)
            for feature, value in _features(key, written)
        ]
    )
    numbers = [i for i, each in enumerate(marks.features) if each.aspect is FIELD_NUMBER]
    of_numbers = marks.table[marks.table["feature"].isin(numbers)].groupby("feature")["value"]
    serial = {number for number, values in of_numbers if _is_serial(values)}
    return marks.only([each for number, each in enumerate(marks.features) if number not in serial])


@remembered
def _features(key: str, written: str) -> tuple[tuple[Feature, float], ...]:
    """Find a field's features: that it is there, its value as words, and any number in it."""
    subject = (key,)
    value = " ".join(written.casefold().replace("_", " ").rstrip(".").split())
    as_words = (Feature(FIELD_WORDS, subject, detail) for detail in ("", value))
    numbers = ((Feature(FIELD_NUMBER, subject, unit), size) for size, unit in _numbers(written))
    return (*((feature, 1.0) for feature in as_words), *numbers)


def _numbers(written: str) -> Iterator[tuple[float, str]]:
    """Give a value's figures with their units. Of "7/10" it is the 7.

    >>> list(_numbers("-2.5")), list(_numbers("19% APR")), list(_numbers("7/10"))
    ([(-2.5, '')], [(19.0, '%')], [(7.0, '')])
    """
    try:
        number = float(written)
    except ValueError:
        yield from ((each.value, each.unit) for each in figures(tokenize(written.split("/")[0])))
    else:
        if abs(number) < _LARGEST:
            yield number, ""


def _is_serial(values: pd.Series) -> bool:
    """Tell whether numbers count the replies: each is new, and they leave few gaps."""
    span = values.max() - values.min()
    return len(values) > 1 and values.is_unique and len(values) - 1 <= span <= 2 * len(values)
