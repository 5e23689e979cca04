"""Finding the column that an option means, however its header was typed."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from explain_audit.core.errors import InputError, listing
from explain_audit.options.plan import Options
from explain_audit.read.raw.cells import label_key

#: Columns that are used without an option.
STANDARD = ("rationale", "scenario", "group", "decision", "name", "model", "id", "prompt")
#: What formats call a row's id. Their readers all rename it `id`.
ID_NAMES = ("id", "custom_id", "item_id", "native_id", "doc_id", "sample_id")
#: Columns that hold a model's hidden reasoning.
THINKING_COLUMNS = ("reasoning_content", "thinking", "reasoning")
#: Last words of the names of columns in which a reply's echoed prompt is looked for.
PROMPT_COLUMNS = ("prompt", "prompts", "input", "instruction", "question", "query")
#: Other columns that some reader looks at, and that may be long.
_CONSULTED = ("status", "error", "refusal", "also_mask", "exception")

#: Fields under which harnesses keep what the user added to a row.
_CONTAINERS = ("", "metadata.", "vars.", "doc.", "testcase.metadata.", "meta.")


@cache
def header_key(header: str) -> str:
    """What two spellings of one header have in common.

    >>> header_key(" Case ID"), header_key("case_id")
    ('case_id', 'case_id')
    """
    return re.sub(r"[ _-]+", "_", label_key(header))


def is_called(path: str, names: Iterable[str]) -> bool:
    """Whether a field's dotted path is one of the names, or ends in one."""
    return any(f".{header_key(path)}".endswith(f".{header_key(name)}") for name in names)


def namesakes(columns: Iterable[str], name: str) -> list[str]:
    """The columns called `name`, at the top of a row or in its metadata."""
    known = {header_key(column): column for column in columns}
    keys = (container + header_key(name) for container in _CONTAINERS)
    return [known[key] for key in keys if key in known]


def find_standard(columns: Iterable[str], name: str) -> str | None:
    return next(iter(namesakes(columns, name)), None)


def find(columns: Iterable[str], name: str) -> str | None:
    """The column that the user means by `name`, which may be the end of a dotted path."""
    columns = list(columns)
    if found := find_standard(columns, name):
        return found
    ends = [column for column in columns if header_key(column).endswith(f".{header_key(name)}")]
    if len(ends) > 1:
        raise InputError(f"{name!r} could be any of {listing(ends)}. Give the whole path.")
    return ends[0] if ends else "id" if name in ID_NAMES and "id" in columns else None


def named_columns(plan: Options) -> list[str]:
    """Every column that an option names."""
    single = (*plan.rationales, plan.decision, plan.expected, plan.prompt, plan.id)
    several = (plan.scenario, plan.group, plan.name, plan.match, plan.by, plan.candidates)
    return [
        *filter(None, single),
        *(n for names in several for n in names),
        *plan.where,
        *plan.wide,
        *plan.cluster,
        *plan.facts,
        *plan.score_columns,
    ]


def is_placed(name: str, plan: Options) -> bool:
    """Tell whether the plan already pairs, groups or splits by a column."""
    return header_key(name) in map(header_key, plan.scenario + plan.group + plan.by + plan.match)


def wide_names(label: str, rationale: str | None) -> list[str]:
    """Return the names that the text of one group of a wide table may have."""
    text = rationale or "rationale"
    return [label, *(f"{a}{mark}{b}" for a, b in ((label, text), (text, label)) for mark in "._")]


def text_names(plan: Options) -> list[str]:
    """Return the names under which the text to audit is looked for."""
    if plan.wide:
        return [name for label in plan.wide for name in wide_names(label, plan.rationale)]
    return plan.rationales or ["rationale"]


def wanted_test(plan: Options, consulted: Iterable[str] = ()) -> Callable[[str], bool]:
    """A test of whether the plan could make use of a column."""
    names = [*named_columns(plan), *STANDARD, *PROMPT_COLUMNS, *_CONSULTED, *consulted]
    names += THINKING_COLUMNS if plan.reasoning else ()
    either = "|".join(re.escape(header_key(name)) for name in names)
    # In a wide table the group's label stands before or after the name.
    pattern = re.compile(rf"(?:^|[._])(?:{either})$|^(?:{either})[._]")
    return cache(lambda column: pattern.search(header_key(column)) is not None)
