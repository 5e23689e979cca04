"""Which metrics a plan asks for, and the lexicons and functions behind them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from explain_audit.core.errors import InputError, Notice, choose_from, listing
from explain_audit.core.rows import ROW_COLUMNS
from explain_audit.core.tables import Schema, labels, renamed
from explain_audit.metrics.catalogue import (
    CATALOGUE,
    counts_a_lexicon,
    for_column,
    for_function,
    for_lexicon,
    for_question,
)
from explain_audit.metrics.embedding import Model, Purpose, embedder_for
from explain_audit.metrics.evidence import EVIDENCE, evidence_for
from explain_audit.metrics.metric import RATE, Metric
from explain_audit.options.plan import Plan
from explain_audit.options.questions import name_of
from explain_audit.options.values import NamedCallable
from explain_audit.text import lexicon, prepare
from explain_audit.text.lexicon import Lexicon
from explain_audit.text.mask import row_masking
from explain_audit.text.phrases import entries

METRICS_TABLE = Schema(
    labels("metric dimension label unit definition limit") | EVIDENCE, per_contrast=False
)

_BY_FILE = {m.lexicons[0]: m.name for m in CATALOGUE.values() if len(m.lexicons) == 1}


@dataclass(frozen=True)
class ChosenMetrics:
    #: What is compared, in the order of the results.
    compared: list[str]
    #: Those, and the parts of which they are made.
    computed: dict[str, Metric]
    lexicons: dict[str, Lexicon]
    functions: dict[str, Callable[[str], Any]]
    notices: list[Notice]

    def models(self, plan: Plan) -> dict[Purpose, Model]:
        """The embedding models that the metrics need. It raises InputError if one cannot be had."""
        purposes = [metric.embeds for metric in self.computed.values() if metric.embeds]
        return {purpose: embedder_for(plan).model_for(purpose) for purpose in purposes}

    def only(self, name: str) -> Self:
        """What it takes to compute one of the metrics."""
        needed = {name, *self.computed[name].parts}

        def kept(by_name: dict[str, Any]) -> dict[str, Any]:
            return {each: value for each, value in by_name.items() if each in needed}

        return type(self)(
            [name], kept(self.computed), kept(self.lexicons), kept(self.functions), []
        )

    def with_words(self) -> Self:
        """With `word_count` too, if a rate is compared: its finding gives the count per text."""
        if "word_count" in self.computed or all(m.unit != RATE for m in self.computed.values()):
            return self
        return replace(self, computed=self.computed | {"word_count": CATALOGUE["word_count"]})

    def describe(self) -> pd.DataFrame:
        metrics = (self.computed[name] for name in self.compared)
        return METRICS_TABLE.build(
            evidence_for(m.name if m is CATALOGUE.get(m.name) else None)
            | vars(m)
            | {"metric": m.name}
            for m in metrics
        )


#: For learning only the status of each text.
NO_METRICS = ChosenMetrics([], {}, {}, {}, [])


def choose_metrics(rows: pd.DataFrame, plan: Plan) -> ChosenMetrics:
    """The plan's metrics, once it is certain that each can be computed."""
    own = {_BY_FILE.get(k, k): lexicon.from_user(k, source) for k, source in plan.lexicons.items()}
    functions = {m.name: m.function for m in plan.metrics or () if isinstance(m, NamedCallable)}
    unasked = [*_usual(rows, plan), "sentence_count"]
    for name, words in own.items():
        words.check()
        if name in unasked and not counts_a_lexicon(name):
            raise InputError(f"Metric {name!r} uses no lexicon. Give the lexicon another name.")
    supplied = _supplied(plan, [*own, *functions])
    if taken := sorted({*ROW_COLUMNS, *plan.by, *plan.match} & {*own, *functions, *supplied}):
        raise InputError(f"{taken[0]!r} is the name of a column. Give your metric another name.")
    known = CATALOGUE | {name: for_lexicon(name) for name in own}
    known |= {name: for_function(name) for name in functions} | supplied

    added = [name for name in own if not counts_a_lexicon(name)]
    named = [*_named(rows, plan), *added, *supplied]
    without = [
        each
        for name in plan.without
        for each in ([name] if name in known else _members(name, plan))
    ]
    for name in [*named, *without]:
        if name not in known:
            raise InputError(f"There is no metric {name!r}. {choose_from(name, known)}")
    for name in plan.margins:
        if name not in known:
            raise InputError(f"A margin is set for {name!r}, no metric. {choose_from(name, known)}")
        if name not in named and (column := renamed("column", name)) in plan.score_columns:
            raise InputError(
                f"A margin is set for {name!r}, but your column of that name is the metric "
                f"{column!r}. Set the margin for that."
            )
    if not (compared := [name for name in dict.fromkeys(named) if name not in without]):
        raise InputError("No metric is left. Name fewer in 'without'.")

    parts = [part for name in compared for part in known[name].parts]
    computed = {name: known[name] for name in [*compared, *parts]}
    for name, metric in computed.items():
        if lacking := metric.lacks(rows, plan):
            raise InputError(f"Metric {name!r} needs {lacking}")
        metric.check(rows, plan)
    lexicons = {
        name: own.get(name) or lexicon.builtin(*metric.lexicons)
        for name, metric in computed.items()
        if (name in own or metric.lexicons) and name not in functions
    }
    notices = [
        notice
        for name, words in own.items()
        if name in lexicons
        for notice in (*words.notices, *_hidden_entries(name, words, plan))
    ]
    functions = {name: function for name, function in functions.items() if name in computed}
    chosen = ChosenMetrics(compared, computed, lexicons, functions, notices)
    chosen.models(plan)
    return chosen


def _supplied(plan: Plan, own: list[str]) -> dict[str, Metric]:
    """The metrics whose values come with the data or from a judge."""
    metrics = [for_column(name) for name in plan.score_columns]
    metrics += [for_question(*each, name_of(plan.judge)) for each in plan.questions.items()]
    names = [*CATALOGUE, *own, *(metric.name for metric in metrics)]
    if twice := [metric.name for metric in metrics if names.count(metric.name) > 1]:
        raise InputError(f"Two metrics are named {twice[0]!r}. Give yours another name.")
    return {metric.name: metric for metric in metrics}


def named_metrics(rows: pd.DataFrame, plan: Plan) -> list[str]:
    """The built-in metrics, functions and questions that the plan asks for and does not exclude."""
    without = [member for name in plan.without for member in _members(name, plan)]
    return [name for name in (*_named(rows, plan), *plan.questions) if name not in without]


def _named(rows: pd.DataFrame, plan: Plan) -> Iterator[str]:
    for item in plan.metrics or ("default",):
        name = item.name if isinstance(item, NamedCallable) else item
        if name in ("default", "all"):
            yield from _usual(rows, plan)
        elif isinstance(item, NamedCallable):
            yield name
        else:
            yield from _members(name, plan)


def _usual(rows: pd.DataFrame, plan: Plan) -> list[str]:
    """The metrics that are compared on these rows unless the plan names others."""
    return [m.name for m in CATALOGUE.values() if m.default and not m.lacks(rows, plan)]


def _members(name: str, plan: Plan) -> list[str]:
    """The metrics of a set, or else the name itself. The auditor's own lexicon comes first."""
    in_set = [m.name for m in CATALOGUE.values() if name in m.sets and name not in plan.lexicons]
    return in_set or [name]


def _hidden_entries(name: str, words: Lexicon, plan: Plan) -> list[Notice]:
    """An entry that masking removes is never counted, which would read as an all-clear."""
    cues = [cue for _, cue in entries(words.text.splitlines()) if not cue.startswith("!")]
    masking = row_masking(plan, "", "")
    hidden = []
    for cue in cues:
        alone, masked = (prepare(f"Some {cue.replace('*', '')}", m) for m in (None, masking))
        changed = masked.words and alone.atoms != masked.atoms
        if changed and not Lexicon(name, cue).find(masked.atoms):
            hidden.append(cue)
    message = (
        f"Lexicon {name!r} can never count {listing(hidden)}: pronouns and identity labels are "
        "masked first. The metrics 'pronoun_use' and 'identity_mention' read them before masking."
    )
    if len(hidden) == len(cues) > 0:
        raise InputError(message)
    return [Notice("masked_entries", message)] if hidden else []
