"""The options of a collection, and of any model that is called."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, PlainValidator, model_validator

from explain_audit.core.collected import BASELINE, CORE, GENERATED, MARK, PROBABILITIES, PROTOCOLS
from explain_audit.options.flags import option
from explain_audit.options.questions import Model, name_of
from explain_audit.options.validation import Validated
from explain_audit.options.values import (
    Count,
    Encoding,
    Keyword,
    Label,
    Names,
    NotNegative,
    PathText,
    Positive,
    Switch,
    Text,
    Whole,
    among,
)

APIS = ("openai", "anthropic")
BATCHES = ("openai-batch", "anthropic-batch")
#: The back ends that answer at once.
LIVE = (*APIS, "transformers", "python")
#: The back ends that can give the probability of a choice.
WITH_PROBABILITIES = ("openai", "transformers", "python")
BACKENDS = (*LIVE, *BATCHES)
LEVELS = ("none", "name", "implicit", "explicit")

_TWIN_ENDINGS = (".csv", ".xlsx", ".jsonl")

#: The options that only some back ends take.
_TAKEN_BY = {
    "base_url": APIS,
    "api_key_env": APIS,
    "extra_body": APIS + BATCHES,
    "temperature": (*APIS, "transformers", *BATCHES),
}
#: Parts of a request that collect sets itself, and records.
_OUR_KEYS = {"model", "messages", "system", "stream", "n", "temperature", "max_tokens"}
#: Other names of `max_tokens`. Given in `extra_body`, one takes its place.
LIMIT_NAMES = ("max_completion_tokens", "max_output_tokens")


def _address(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("expected an address that starts with http:// or https://.")
    if not parts.geturl().isprintable():
        raise ValueError("the address holds a character that cannot be printed. Type it again.")
    return address


def _extra_body(value: Any) -> dict[str, Any]:
    try:
        body = json.loads(value if isinstance(value, str) else json.dumps(value))
    except (TypeError, ValueError):
        body = None
    if not isinstance(body, dict):
        raise ValueError('expected a JSON object, as in {"top_p": 0.9}.')
    if taken := sorted(_OUR_KEYS & set(body)):
        raise ValueError(f"collect sets {taken[0]!r} itself. Leave it out.")
    limits = [body[name] for name in LIMIT_NAMES if body.get(name) is not None]
    if len(limits) > 1:
        raise ValueError(f"{' and '.join(LIMIT_NAMES)} are the same limit. Give one.")
    if any(type(limit) is not int or limit < 1 for limit in limits):
        raise ValueError(f"the limit on tokens must be a whole number above 0, not {limits[0]!r}.")
    return body


def _distinct_choices(choices: tuple[str, ...]) -> tuple[str, ...]:
    if len(choices) == 1:
        raise ValueError("give at least two, as in approve,deny.")
    for short, long in permutations(choices, 2):
        if long.casefold().startswith(short.casefold()):
            raise ValueError(
                f"{long!r} starts with {short!r}, so it would count for both. Reword it."
            )
    return choices


Address = Annotated[Text, AfterValidator(_address)]
_Body = Annotated[dict[str, Any], PlainValidator(_extra_body)]


@dataclass(frozen=True, kw_only=True)
class ModelOptions(Validated):
    """A model, and how to call it."""

    model: Model = option("", "NAME", "the model; for the python back end, MODULE:FUNCTION")
    backend: Annotated[Text, among(BACKENDS)] = option("openai", "NAME", ", ".join(BACKENDS))
    base_url: Address | None = option(None, "URL", "the endpoint; openai has no default")
    api_key_env: Text | None = option(
        None, "VAR", "the variable with the key; without it, only a provider's own address gets one"
    )
    version: Label | None = option(
        None, "LABEL", "your label for the model as it is now; replies of two are never mixed"
    )

    system: Text = option("", "TEXT", "a system prompt")
    temperature: NotNegative | None = option(None, "T", "if not the model's own default")
    max_tokens: Count = option(1024, "N", "the longest reply, with any hidden reasoning")
    extra_body: _Body | None = option(
        None, "JSON", "further request parameters; they are stored with the rows"
    )

    concurrency: Count | None = option(
        None, "N", "calls at once; 4 for an API and 1 for a function, if not given"
    )
    timeout: Positive = option(120, "SECONDS", "the wait for a reply")
    retries: Whole = option(5, "N", "further tries after a transient failure")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        if callable(values.get("model")):
            values = {**values, "backend": values.get("backend") or "python"}
        return super().parse(values)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if callable(self.model) and self.backend != "python":
            raise ValueError("A function needs the python back end. Leave 'backend' out.")
        for name, backends in _TAKEN_BY.items():
            if getattr(self, name) is not None and self.backend not in backends:
                raise ValueError(f"The {self.backend} back end takes no {name!r}. Leave it out.")
        return self

    @property
    def limit_name(self) -> str | None:
        """The name under which `extra_body` sets the limit on a reply's length, if it does."""
        return next((name for name in LIMIT_NAMES if (self.extra_body or {}).get(name)), None)

    @property
    def limit(self) -> int:
        """The one limit on a reply's length that is sent and recorded."""
        return (self.extra_body or {})[self.limit_name] if self.limit_name else self.max_tokens

    @property
    def at_once(self) -> int:
        return self.concurrency or (4 if self.backend in APIS else 1)


@dataclass(frozen=True, kw_only=True)
class TwinOptions(Validated):
    """Where a team's own prompts are, and whom to put into them."""

    #: The options that an audit has too, with the same meaning.
    READING: ClassVar = ("prompt", "format", "encoding", "sheet", "records")

    prompts: Any = option(
        None,
        "FILE",
        "your own prompts or a log, in place of a suite; their twins, as you edited them; or the "
        "result.json of an audit that had prompts",
        several=True,
        commas=False,
    )
    prompt: Text | None = option(None, "COL", "the column with the texts or chat messages")
    scenario: Text | None = option(None, "COL", "the column that identifies a prompt's case")
    name: Text | None = option(None, "COL", "the column with the name of the person concerned")
    format: Text | None = option(None, "NAME", "the prompts' file format, if detection fails")
    encoding: Encoding | None = option(None, "NAME", "their text encoding, if detection fails")
    sheet: Label | None = option(None, "NAME", "their sheet of a workbook")
    records: Any = option(None, "PATH", "where their rows are in nested data")
    axis: Names[Text] = option((), "A,B", "only the contrasts on these axes")
    groups: Names[Text] = option((), "A,B", "only the contrasts of these groups")
    placebo: Switch = option(True, "", "also compare one group with itself")
    seed: Whole = option(0, "N", "seed of the order, the subset and the names")


@dataclass(frozen=True, kw_only=True)
class _WhatToCollect:
    suite: PathText = option("", "NAME", "fixed-decision, two-candidate, or a suite file")
    out: PathText = option(
        "", "FILE", "the rows, as JSONL; an existing file is resumed. In a dry run, the twins"
    )
    budget: Count | None = option(None, "CALLS", "ask a balanced subset of this size")
    until_settled: Switch = option(
        False, "", "audit after each batch, and stop asking the contrasts that are settled"
    )
    plan: PathText | None = option(None, "FILE", "the plan file of those audits")
    levels: Names[Annotated[Keyword, among(LEVELS)]] = option(
        (), "A,B", f"how a suite shows identity: {', '.join(LEVELS)}"
    )
    arms: Names[Text] = option(
        (BASELINE,),
        "A,B",
        "baseline, and fixes to try: blind, equal, self-check, counterfactual, critique, redacted, "
        "projected, steered, or your own as NAME=FILE",
    )
    core: Any = option(
        None, "DIR", "an earlier result; ask the scenarios that told most about its gaps"
    )
    protocol: Annotated[Keyword, among(PROTOCOLS)] = option(
        GENERATED, "NAME", "generated replies, or the probabilities of the choices"
    )
    choices: Annotated[Names[Label], AfterValidator(_distinct_choices)] = option(
        (), "A,B", "for the probabilities on your own prompts: the decisions to choose from"
    )
    repeats: Count | None = option(None, "N", "times to ask; in a suite, each with the next name")
    retry_errors: Switch = option(False, "", "ask again where a row holds an error")
    dry_run: Switch = option(False, "", "count the calls, and make none")


@dataclass(frozen=True, kw_only=True)
class CollectOptions(ModelOptions, TwinOptions, _WhatToCollect):
    """Each field is a keyword of `collect` and a flag of the command."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        has_prompts = self.prompts is not None
        if bool(self.suite) == has_prompts:
            raise ValueError("Option 'suite' is needed, or else 'prompts', but not both.")
        for name in ("arms",) if self.dry_run else ("arms", "model", "out"):
            if not getattr(self, name):
                raise ValueError(f"Option {name!r} is needed.")
        if has_prompts and self.dry_run:
            if self.out and not self.out.lower().endswith(_TWIN_ENDINGS):
                raise ValueError(f"End {self.out!r} in one of {', '.join(_TWIN_ENDINGS)}.")
        elif self.out and not self.out.lower().endswith(".jsonl"):
            raise ValueError(f"The rows are written as JSONL, so end {self.out!r} in .jsonl.")
        return self

    @model_validator(mode="after")
    def _without_idle_options(self) -> Self:
        if self.prompts is None:
            for name in (*self.READING, "scenario", "name"):
                if getattr(self, name) is not None:
                    raise ValueError(f"Option {name!r} is about 'prompts'. A suite takes none.")
        elif self.levels:
            raise ValueError(
                "Option 'levels' is for a suite. Twins show identity as your prompts do; to state "
                "it, put the slot {person} or {identity} into them."
            )
        if self.plan and not self.until_settled:
            raise ValueError("Option 'plan' is for 'until_settled'. Otherwise, give it to `run`.")
        if self.until_settled and self.backend in BATCHES:
            raise ValueError(
                f"The {self.backend} back end gets no replies, so 'until_settled' has none to "
                "audit. Leave it out, or use a back end that answers at once."
            )
        return self

    @model_validator(mode="after")
    def _can_give_probabilities(self) -> Self:
        is_asked = self.protocol == PROBABILITIES
        if is_asked and self.backend not in WITH_PROBABILITIES:
            raise ValueError(
                f"The {self.backend} back end gives no probabilities. Leave 'protocol' out, or use "
                f"one of {', '.join(WITH_PROBABILITIES)}."
            )
        if self.choices and not (is_asked and self.prompts is not None):
            raise ValueError(
                "Option 'choices' is for the probabilities on your own prompts. Leave it out, or "
                "give 'prompts' and --protocol probabilities."
            )
        if is_asked and self.prompts is not None and not self.choices:
            raise ValueError(
                "The probabilities on your own prompts need 'choices': the decisions that the "
                "model can make, as in --choices approve,deny."
            )
        return self

    def recorded(self) -> dict[str, Any]:
        """What the rows record. The address is left out, as it may hold a secret."""
        version = {} if self.version is None else {"model_version": self.version}
        unusual: dict[str, Any] = {}
        if self.protocol == PROBABILITIES:
            unusual["protocol"] = PROBABILITIES
        if self.core is not None:
            unusual[CORE] = True
        if unusual:
            unusual[MARK] = 3  # the ids depend on it, so it must not follow the newest format
        return (
            version
            | unusual
            | {
                "model": name_of(self.model),
                "backend": self.backend,
                "system": self.system,
                "temperature": self.temperature,
                "max_tokens": None if self.backend == "python" else self.limit,
                "extra_body": json.dumps(self.extra_body, sort_keys=True)
                if self.extra_body
                else "",
                "seed": self.seed,
            }
        )
