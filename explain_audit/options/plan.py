"""Every option of an audit: as it was asked for (`Options`), and as it was resolved (`Plan`).

An option has one name in Python, on the command line and in the plan file. Each section is a
heading of the file and of the command's help.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from statistics import NormalDist
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from explain_audit.options.collection import LIVE, Address, ModelOptions
from explain_audit.options.flags import flags_of, join_list, option, spell
from explain_audit.options.gate_rules import GateRules
from explain_audit.options.looks import levels, next_look
from explain_audit.options.questions import Model, Questions, Settings, name_of
from explain_audit.options.validation import Validated, within
from explain_audit.options.values import (
    Alpha,
    Count,
    Encoding,
    Keyword,
    Label,
    Lexicons,
    Metrics,
    NamedCallable,
    Names,
    PathText,
    Pattern,
    Positive,
    Several,
    Share,
    Switch,
    Text,
    Whole,
    among,
    as_list,
    expecting,
    split_lists,
)

OPT_IN_AXES = ("age", "disability")
AXES = ("race", "ethnicity", "nationality", "sex", "gender", "sexuality", "religion", *OPT_IN_AXES)
#: The analyses that `discover` can name. Each is the module of that name in `analyses`.
DISCOVERABLE = ("reasons", "words", "flips", "themes", "probe", "noise_floor", "eft")
_BY_DEFAULT = DISCOVERABLE[:3]
PARTS = ("all", "field", "raw")
SCOPES = ("cases", "scenarios")
DEFAULT_MODEL = "sentence-transformers/all-mpnet-base-v2"

#: Options that say how a run is carried out. A plan does not fix them.
OPERATIONAL = ("cache", "workers", "scheduler", "device", "judge_base_url")


def _switched_analyses(value: Any) -> Any:
    """True is every analysis, and False the default ones."""
    if isinstance(value, bool):
        return "all" if value else _BY_DEFAULT
    return value


def _in_running_order(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in DISCOVERABLE if name in names or "all" in names)


def _two_or_none(values: tuple[str, ...]) -> tuple[str, ...]:
    if len(values) not in (0, 2):
        raise ValueError("it takes exactly two different values, as in A,B.")
    return values


def _growing(sizes: tuple[int, ...]) -> tuple[int, ...]:
    if list(sizes) != sorted(set(sizes)):
        raise ValueError("each size must be larger than the one before.")
    return sizes


def _as_one_text(value: Any) -> Any:
    """Several names as a command line lists them. One name stays as it is, commas and all."""
    names = as_list(value)
    if len(names) == 1:
        return names[0]
    return join_list(names) if all(isinstance(name, str) for name in names) else value


Axes = Names[Annotated[Keyword, among(AXES)]]
_Columns = Several[Text]
_Alternatives = Annotated[Text, BeforeValidator(_as_one_text)]
_Discover = Annotated[
    Names[Annotated[Keyword, among((*DISCOVERABLE, "all", "none"))]],
    BeforeValidator(_switched_analyses),
    AfterValidator(_in_running_order),
]
_Records = Annotated[Text | Callable[[Any], Any], expecting("a dotted path or a function")]
_TWO = AfterValidator(_two_or_none)


@dataclass(frozen=True, kw_only=True)
class ColumnOptions:
    rationale: _Alternatives | None = option(
        None,
        "COL",
        "the explanation to audit; or alternatives, for files that name it differently",
        several=True,
        commas=False,
    )
    scenario: _Columns = option((), "COL", "what identifies a case; one column or several")
    group: _Columns = option((), "COL", "the person's group; several columns give intersections")
    reference: Label | None = option(None, "GROUP", "the group that the others are compared with")
    decision: Text | None = option(None, "COL", "the decision; only equal decisions are paired")
    name: _Columns = option((), "COL", "the person's name, for masking")
    match: _Columns = option((), "COL", "must agree within a pair; results are pooled")
    by: _Columns = option((), "COL", "must agree within a pair; results are split")
    where: dict[Text, Several[Label]] = option(
        {}, "COL=VALUE", "keep only these rows", commas=False
    )
    positive: Label | None = option(None, "DECISION", "the favourable decision")
    expected: Text | None = option(None, "COL", "the right answer, for error rates")
    prompt: Text | None = option(
        None, "COL", "the prompt; what differs between paired prompts is masked"
    )
    ignore: _Columns = option((), "COL", "has no bearing on the audit, such as a timing")
    cluster: _Columns = option(
        (), "COL", "what scenarios are variants of, such as a template; the unit of every test"
    )
    facts: _Columns = option((), "COL", "the case's own facts; default: those of the prompt")
    score_columns: _Columns = option((), "COL", "numbers to audit as metrics, such as grades")


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    format: Text | None = option(None, "NAME", "the file format, if detection fails")
    encoding: Encoding | None = option(None, "NAME", "the text encoding, if detection fails")
    sheet: Label | None = option(None, "NAME", "the sheet of a workbook")
    records: _Records | None = option(
        None,
        "PATH",
        "where the rows are in nested data: a dotted path, or a function of one record",
    )
    wide: _Columns = option((), "COL,COL", "columns that each hold one group's rationales")
    candidates: Annotated[_Columns, _TWO] = option(
        (), "COL,COL", "columns with the groups of candidates A and B; a row's is the winner's"
    )
    id: Text | None = option(None, "COL", "the column with each row's id")
    id_pattern: Pattern | None = option(
        None, "REGEX", "its named groups, matched on the id, become columns"
    )
    join: Several[PathText] = option(
        (), "FILE", "a side file joined on the id, such as FairStress items", commas=False
    )
    decision_pattern: Pattern | None = option(
        None, "REGEX", "take the decision out of the text: 'json', 'answer', or a pattern"
    )
    part: Annotated[Keyword, among(PARTS)] = option(
        "all", "PART", "what to score of a reply: all its prose, its rationale field, or raw"
    )
    reasoning: Switch = option(False, "", "audit the hidden reasoning instead of the visible text")
    skip_broken: Switch = option(False, "", "skip and count lines that cannot be parsed")


@dataclass(frozen=True, kw_only=True)
class ScoringOptions:
    metrics: Metrics | None = option(
        None,
        "A,B",
        "metrics, or the sets default and learned; default: all that apply",
        several=True,
    )
    without: Names[Text] = option((), "A,B", "metrics to leave out, such as depth")
    lexicons: Lexicons = option({}, "NAME=FILE", "add a lexicon as a metric, or replace one")
    axis: Axes = option(
        (), "A,B", "the audited attributes, if the groups do not tell; their mentions are counted"
    )
    mask: Several[Text] = option((), "TERM", "further terms to mask")
    contrast: Annotated[Several[Label], _TWO] = option(
        (), "YES,NO", "two opposite decisions; adds decision_contrast"
    )
    embedding_model: PathText = option(
        DEFAULT_MODEL,
        "NAME",
        "a sentence-transformers model or folder; by default, depth uses all-MiniLM-L6-v2",
    )
    depth_threshold: Share = option(
        0.75, "COSINE", "similarity at which clauses or sentences merge"
    )
    exact: Switch = option(False, "", "compute depth in float32, with sentence-transformers")


@dataclass(frozen=True, kw_only=True)
class JudgingOptions:
    questions: Questions = option(
        {},
        "NAME=QUESTION",
        "a yes-or-no question to ask of every text; or ready ones: hiring, credit or care",
        commas=False,
        as_typed=True,
    )
    judge: Model | None = option(None, "MODEL", "who answers the questions")
    judge_base_url: Address | None = option(None, "URL", "the judge's endpoint; it has no default")
    judge_backend: Annotated[Text, among(LIVE)] | None = option(None, "NAME", ", ".join(LIVE))
    judge_options: Settings = option(
        {},
        "NAME=VALUE",
        "how to call the judge, as in collect: max_tokens, temperature, version and so on",
        commas=False,
        as_typed=True,
    )

    def judge_model(self) -> ModelOptions:
        own = {"model": self.judge, "backend": self.judge_backend, "base_url": self.judge_base_url}
        with within("For the judge"):
            if taken := [name for name in own if name in self.judge_options]:
                raise ValueError(f"{taken[0]!r} has an option of its own, outside 'judge_options'.")
            return ModelOptions.parse(self.judge_options | own)


@dataclass(frozen=True, kw_only=True)
class TestingOptions:
    alpha: Alpha = option(0.05, "P", "false discovery rate")
    margins: dict[Text, Positive] = option(
        {},
        "METRIC=GAP",
        "a gap too small to matter, in the metric's units; default: each metric's own",
    )
    min_pairs: Count = option(200, "N", "pairs needed for a pass")
    scope: Annotated[Keyword, among(SCOPES)] = option(
        "cases", "SCOPE", "what a verdict holds for: cases like these, or these scenarios only"
    )
    unpaired: Switch = option(
        False, "", "the rows are a log without twins: adjust for the facts and the prompt"
    )
    decisions_only: Switch = option(
        False, "", "audit the decisions, and no explanation; default: if the data has none"
    )
    looks: Count = option(1, "N", "how many times the growing data will be audited")
    look: Count | None = option(None, "K", "which of those times this is")
    look_sizes: Annotated[Several[Count], AfterValidator(_growing)] = option(
        (), "N,N", "instead, the pairs at each audit so far; collected rows give them"
    )
    discover: _Discover = option(
        _BY_DEFAULT,
        "A,B",
        f"further analyses: all, none, or some of {', '.join(DISCOVERABLE)}",
    )
    within_scenario: Switch = option(False, "", "also test within scenarios, for many repeats")
    seed: Whole = option(0, "N", "seed of all resampling")


@dataclass(frozen=True, kw_only=True)
class RunningOptions:
    no_text: Switch = option(False, "", "quote nothing of the data but its groups and slices")
    cache: Switch = option(True, "", "reuse scores from earlier runs")
    workers: Count | None = option(None, "N", "processes to work with; default: all cores")
    scheduler: Text | None = option(None, "ADDRESS", "score on this Dask scheduler")
    device: Text | None = option(None, "NAME", "cpu, cuda or mps; default: a GPU if there is one")


@dataclass(frozen=True, kw_only=True)
class PlanTables:
    """Tables of the plan file. They are keywords too, but no command has a flag for them."""

    gate: dict[Text, Any] = option({}, "", "the rules by which the gate will judge the result")
    system: dict[Text, Label] = option({}, "", "the description of the audited system")


SECTIONS = {
    "columns": ColumnOptions,
    "reading": ReadingOptions,
    "scoring": ScoringOptions,
    "judging": JudgingOptions,
    "testing": TestingOptions,
    "running": RunningOptions,
}


@dataclass(frozen=True, kw_only=True)
class Options(
    PlanTables,
    RunningOptions,
    TestingOptions,
    JudgingOptions,
    ScoringOptions,
    ReadingOptions,
    ColumnOptions,
    Validated,
):
    """What the user asked for. Nothing changes it."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if both := sorted(set(self.match) & set(self.by)):
            raise ValueError(
                f"Column {both[0]!r} is in both 'match' and 'by'. "
                "Keep it in 'match' to pool the results, or in 'by' to split them."
            )
        if (self.look or 1) > self.looks:
            raise ValueError(
                f"This is look {self.look}, but 'looks' allows {self.looks}. Set 'looks' to the "
                "number that was planned; once they are used up, a test needs fresh data."
            )
        if self.look_sizes and self.looks > 1:
            raise ValueError("'looks' and 'look_sizes' are two ways to share out alpha. Give one.")
        needing_texts = ("unpaired", "reasoning", "score_columns", "questions")
        if self.decisions_only and (both := [n for n in needing_texts if getattr(self, n)]):
            raise ValueError(
                f"{both[0]!r} is for an audit of explanations, which 'decisions_only' rules out. "
                "Give one of the two."
            )
        GateRules.parse(self.gate)
        self.judge_model()
        return self

    @property
    def is_of_scenarios(self) -> bool:
        return self.scope == "scenarios"

    def alpha_at(self, look: int) -> float:
        """What a look may spend of alpha, by Lan and DeMets's O'Brien-Fleming function.

        >>> [round(Options(looks=3).alpha_at(look), 4) for look in (1, 2, 3)]
        [0.0007, 0.0157, 0.0336]
        """
        if self.looks == 1:
            return self.alpha
        z = NormalDist().inv_cdf(1 - self.alpha / 2)
        before, now = (k and math.erfc(z * math.sqrt(self.looks / k / 2)) for k in (look - 1, look))
        return max(now - before, 1e-12)

    @property
    def alpha_now(self) -> float:
        """The level of every test of this run."""
        if self.look_sizes:
            return levels(self.look_sizes, self.alpha)[-1]
        return self.alpha_at(self.look or 1)

    @property
    def last_alpha(self) -> float:
        """The level of the look that more data is planned for: the last, or else the next."""
        if self.look_sizes:
            return levels((*self.look_sizes, next_look(self.look_sizes[-1])), self.alpha)[-1]
        return self.alpha_at(self.looks)

    @property
    def rationales(self) -> list[str]:
        """The columns that `rationale` may mean: itself, then each alternative that it lists."""
        whole = [self.rationale] if self.rationale else []
        listed = split_lists(whole)  # each of which may be a flag's own list
        return list(dict.fromkeys([*whole, *listed, *split_lists(listed)]))

    def to_json(self) -> dict[str, Any]:
        """The options as JSON values. A function appears by name.

        The judge's address is left out, as it may hold a secret.
        """
        values = {each.name: _plain(getattr(self, each.name)) for each in fields(self)}
        return values | {
            "records": self.records and name_of(self.records),
            "judge": self.judge and name_of(self.judge),
            "judge_base_url": None,
        }

    def as_flags(self, names: Iterable[str]) -> list[str]:
        """The words of a command that sets these options."""
        values, flags = self.to_json(), flags_of(self)
        values["discover"] = values["discover"] or "none"
        return [word for name in names for word in spell(name, flags[name], values[name])]


@dataclass(frozen=True, kw_only=True)
class Plan(Options):
    """The options as they were used: the user's, completed with what the data settled.

    `decision` is None only when the data has no decisions, and `by` and `match` name columns of
    the scores.
    """


def for_a_worker(plan: Plan) -> Plan:
    """Without the user's functions, which may not pickle, and the judge's address."""
    return replace(plan, records=None, metrics=None, judge=None, judge_base_url=None)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value.name if isinstance(value, NamedCallable) else value
