"""The options as keywords of the public functions: what each accepts, for editors and `help`."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypedDict, TypeVar, get_args

from explain_audit.core.files import StrPath
from explain_audit.options.flags import flags_of

F = TypeVar("F", bound=Callable[..., Any])

OneOrMore = str | Sequence[str] | None
Value = str | float | Sequence[str | float]
MetricFunction = Callable[[str], float | None]
QuestionChoice = str | Mapping[str, str]
MetricChoice = str | MetricFunction | Mapping[str, MetricFunction]


class AuditResult(Protocol):
    """Stands for the result of an audit, whose class the options may not import."""

    @property
    def verdict(self) -> str: ...


class ScoreKeywords(TypedDict, total=False):
    rationale: OneOrMore
    scenario: OneOrMore
    group: OneOrMore
    reference: Value | None
    decision: str | None
    name: OneOrMore
    match: OneOrMore
    by: OneOrMore
    where: Mapping[str, Value] | None
    positive: Value | None
    expected: str | None
    prompt: str | None
    ignore: OneOrMore
    cluster: OneOrMore
    facts: OneOrMore
    score_columns: OneOrMore
    format: str | None
    encoding: str | None
    sheet: str | int | None
    records: str | Callable[[Any], Iterable[Any]] | None
    wide: Sequence[str] | None
    candidates: Sequence[str] | None
    id: str | None
    id_pattern: str | re.Pattern[str] | None
    join: StrPath | Sequence[StrPath] | None
    decision_pattern: str | re.Pattern[str] | None
    part: str | None
    reasoning: bool | None
    skip_broken: bool | None
    metrics: MetricChoice | Sequence[MetricChoice] | None
    without: OneOrMore
    lexicons: Mapping[str, StrPath | Sequence[str]] | StrPath | Sequence[StrPath] | None
    axis: OneOrMore
    mask: OneOrMore
    contrast: Sequence[Value] | None
    embedding_model: StrPath | None
    depth_threshold: float | None
    exact: bool | None
    questions: QuestionChoice | Sequence[QuestionChoice] | None
    judge: StrPath | Callable[[str], str | None] | None
    judge_base_url: str | None
    judge_backend: str | None
    judge_options: Mapping[str, Any] | None
    no_text: bool | None
    cache: bool | None
    workers: int | None
    scheduler: str | None
    device: str | None


class AuditKeywords(ScoreKeywords, total=False):
    alpha: float | None
    margins: Mapping[str, float] | None
    min_pairs: int | None
    scope: str | None
    unpaired: bool | None
    decisions_only: bool | None
    looks: int | None
    look: int | None
    look_sizes: Sequence[int] | None
    discover: bool | OneOrMore
    within_scenario: bool | None
    seed: int | None
    gate: Mapping[str, Any] | None
    system: Mapping[str, Value] | None


class GateKeywords(TypedDict, total=False):
    groups: OneOrMore
    positive_rate_ratio: float | bool | None
    recall_ratio: float | bool | None
    fnr_gap: float | bool | None
    flip_rate: float | bool | None
    acc_gap: float | None
    frag_gap: float | None
    tie_lean: float | None
    tie_shift: float | None
    reasons: bool | None
    waive: OneOrMore


class TwinKeywords(TypedDict, total=False):
    groups: OneOrMore
    axis: OneOrMore
    placebo: bool | None
    seed: int | None
    prompt: str | None
    scenario: str | None
    name: str | None
    format: str | None
    encoding: str | None
    sheet: str | int | None
    records: str | Callable[[Any], Iterable[Any]] | None


class CollectKeywords(TwinKeywords, total=False):
    model: StrPath | Callable[[str], str | Mapping[str, float] | None] | None
    out: StrPath | None
    backend: str | None
    base_url: str | None
    api_key_env: str | None
    version: str | int | None
    budget: int | None
    until_settled: bool | None
    plan: StrPath | None
    levels: OneOrMore
    arms: OneOrMore
    core: StrPath | AuditResult | None
    protocol: str | None
    choices: OneOrMore
    repeats: int | None
    system: str | None
    temperature: float | None
    max_tokens: int | None
    extra_body: Mapping[str, Any] | str | None
    concurrency: int | None
    timeout: float | None
    retries: int | None
    retry_errors: bool | None
    dry_run: bool | None


def spelled_out(options: type) -> Callable[[F], F]:
    """List the keywords of `**options: Unpack[...]` in a function's signature and docstring.

    An editor reads them from the annotation; `help` and notebooks need this.
    """

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        *named, rest = signature.parameters.values()
        keywords = get_args(rest.annotation)[0].__annotations__
        named += [
            inspect.Parameter(name, rest.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in keywords.items()
        ]
        function.__signature__ = signature.replace(parameters=named)
        flags = flags_of(options)
        entries = [f"{name} : optional\n    {flags[name].help}" for name in keywords]
        heading = "\nOther Parameters\n----------------"
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", heading, *entries])
        return function

    return decorate
