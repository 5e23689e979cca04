"""The commands that put a result's questions to a model again, in the same way or in another."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import pandas as pd

from explain_audit.core import collected
from explain_audit.core.commands import (
    ADDRESS,
    BLANKS,
    MODEL,
    PROGRAM,
    as_argument,
    command,
    unused,
)
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.options.collection import BATCHES
from explain_audit.options.flags import flag_for, flags_of, spell
from explain_audit.options.plan import Plan
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import series

_SWITCH = "--no-placebo"
#: The options of an audit that hold for any reply to the same prompts, and for any rows at all.
_OF_REPLIES = ("decision_pattern", "part", "reasoning", "mask", "decisions_only", "scope")
_OF_TESTING = ("alpha", "min_pairs", "discover")


@dataclass(frozen=True)
class Asking:
    """The flags of `collect` that say what is asked and of whom, each with its values."""

    flags: Mapping[str, tuple[str, ...]]

    @classmethod
    def of_any_model(cls, **options: str) -> Self:
        """Ask an endpoint, whose address and model the user fills in."""
        return cls({}).having(**options, base_url=ADDRESS, model=MODEL)

    def having(self, **options: object) -> Self:
        """Return it with other values for some options. None takes an option out."""
        flags = dict(self.flags)
        for name, value in options.items():
            if value is None:
                flags.pop(flag_for(name), None)
            else:
                flags[flag_for(name)] = (str(value),)
        return type(self)(flags)

    def value(self, option: str) -> str:
        """Return an option's value, which is blank if it is not given."""
        return "".join(self.flags.get(flag_for(option), ())[:1])

    @property
    def is_batch(self) -> bool:
        return self.value("backend") in BATCHES

    def command(self, *last_words: str) -> str:
        words = []
        for flag, values in self.flags.items():
            if not values:
                words.append(flag)
            for value in values:
                words += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
        return command("collect", *words, *last_words)

    def what_to_fill_in(self) -> str:
        """Say which words of the command are the user's to replace, if any are."""
        blanks = [each for each in BLANKS if each in (self.value("base_url"), self.value("model"))]
        if not blanks:
            return ""
        how = ", as module:function" if self.value("backend") == "python" else ""
        return f"Fill in {series(blanks)}{how}."


def recorded_asking(result: ResultData, keys: Mapping[str, str]) -> Asking | None:
    """Return how the rows of one model and arm were collected, if a command can repeat that."""
    scores = result.scores
    if collected.COMMAND not in scores:
        return None
    is_own = scores[collected.COMMAND] != ""
    for column in ("model", "arm"):
        if keys.get(column) and column in scores:
            is_own &= scores[column] == keys[column]
    try:
        program, verb, *words = shlex.split(scores[collected.COMMAND][is_own].mode().iloc[0])
    except (IndexError, ValueError):  # there is none, or its quotes do not close
        return None
    if (program, verb) != (PROGRAM, "collect"):
        return None
    asking = Asking(_flags_in(words))
    if asking.value("prompts") == collected.PROMPTS_IN_MEMORY:
        return None
    if asking.value("model") == collected.FUNCTION_IN_MEMORY:
        asking = asking.having(model=MODEL)
    # Anyone may have written the rows, so they never say where calls go or what is written.
    return asking.having(base_url=ADDRESS if asking.value("base_url") else None, out=None)


def _flags_in(words: list[str]) -> dict[str, tuple[str, ...]]:
    """Sort the words of a recorded command by their flags.

    >>> _flags_in(["--prompts", "a", "--prompts=-b", "--no-placebo"])
    {'--prompts': ('a', '-b'), '--no-placebo': ()}
    """
    flags: dict[str, tuple[str, ...]] = {}
    rest = iter(words)
    for word in rest:
        flag, equals, value = word.partition("=")
        if flag == _SWITCH:
            flags[flag] = ()
        else:
            flags[flag] = (*flags.get(flag, ()), value if equals else next(rest, ""))
    return flags


def unused_seed(result: ResultData) -> int:
    """Return a seed that draws another sample than those of the result's rows."""
    seeds = pd.to_numeric(result.scores.get("seed", pd.Series()), errors="coerce")
    used = set(seeds.dropna().unique().tolist())
    return next(seed for seed in range(1, len(used) + 2) if seed not in used)


def new_rows(stem: str) -> str:
    """Name a file for rows, such that nothing that is made from them overwrites anything."""
    endings = (".jsonl", collected.audit_folder(""), collected.results_file(""))
    return f"{unused(stem, *endings)}.jsonl"


def collect_and_audit(
    result: ResultData, asking: Asking, rows: str, *flags: str
) -> tuple[str, ...]:
    """Spell the commands that collect the rows, and audit them as this result was, with `flags`."""
    data = [collected.results_file(rows), "--join", rows] if asking.is_batch else [rows]
    run = command(
        "run", *data, *_judging(result, asking), *flags, "--out", collected.audit_folder(rows)
    )
    return asking.command("--out", rows), run


def collect_until_verdict(result: ResultData, asking: Asking, rows: str) -> tuple[str, ...]:
    """Spell the commands that collect only as many rows as a verdict takes, if they can."""
    plan = _plan_file(result)
    # A batch gets no replies to audit, and only a plan file can give those audits options.
    if asking.is_batch or (_judging(result, asking) and not plan):
        return collect_and_audit(result, asking, rows)
    return (asking.command("--out", rows, "--until-settled", *plan),)


def where_results_go(asking: Asking, rows: str) -> str:
    """Say what happens between the two commands of a batch."""
    if not asking.is_batch:
        return ""
    return f"Save what the provider returns for the batch as {collected.results_file(rows)}."


def _plan_file(result: ResultData) -> list[str]:
    """Return the flag for the result's plan file, if that was written for collected rows."""
    plan = result.provenance["plan_file"]
    is_usable = plan and not result.plan.no_text and collected.COMMAND in result.scores
    return ["--plan", as_argument(plan["path"])] if is_usable else []


def _judging(result: ResultData, asking: Asking) -> list[str]:
    """Return the flags that have new rows judged by the user's own choices for this result."""
    if result.plan.no_text:
        return ["--no-text"]
    if flags := _plan_file(result):
        return flags
    plan, asked = result.plan, result.provenance.get("asked", {})
    has_other_prompts = asking.value("suite") and collected.COMMAND not in result.scores
    names = _OF_TESTING if has_other_prompts else (*_OF_REPLIES, *_OF_TESTING)
    return [*plan.as_flags(name for name in names if name in asked), *_of_metrics(result)]


def _of_metrics(result: ResultData) -> list[str]:
    """Spell the user's choice of metrics. A function or a column cannot be one of the new rows."""
    plan = result.plan
    lexicons = {name: file for name, file in plan.lexicons.items() if isinstance(file, str)}
    known = {*CATALOGUE, *lexicons}
    named = result.metrics["metric"].tolist() if plan.metrics else []
    own = set(result.metrics["metric"][result.metrics["dimension"] == CUSTOM]) - set(lexicons)
    is_repeatable = not own and all(name in lexicons or _suits_any_rows(name) for name in named)
    options = {
        "lexicons": lexicons,
        "metrics": named if is_repeatable else [],
        "without": [name for name in plan.without if name in known],
        "margins": {name: gap for name, gap in plan.margins.items() if name in known},
    }
    flags = flags_of(plan)
    return [word for name, value in options.items() for word in spell(name, flags[name], value)]


def _suits_any_rows(metric: str) -> bool:
    bare_rows = pd.DataFrame({"name": [""]})
    return metric in CATALOGUE and not CATALOGUE[metric].lacks(bare_rows, Plan())
