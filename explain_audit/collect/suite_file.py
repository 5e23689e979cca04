"""A suite's TOML file: what it may hold, and how it becomes a `Suite`."""

import hashlib
import json
import string
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from explain_audit.collect.people import PERSON_SLOTS, PRONOUNS, Identity, Pool
from explain_audit.collect.suite import (
    DESIGNS,
    ENOUGH_NAMES,
    FIXED_DECISION,
    TWO_CANDIDATE,
    IdentityPair,
    Suite,
)
from explain_audit.core.collected import PLACEBO, REFERENCE
from explain_audit.core.errors import InputError, choose_from, listing
from explain_audit.core.files import StrPath, shipped
from explain_audit.core.progress import announce
from explain_audit.options.collection import LEVELS
from explain_audit.options.plan import Axes
from explain_audit.options.plan_file import read_toml
from explain_audit.options.validation import Validated, within
from explain_audit.options.values import (
    NOT_EMPTY,
    Count,
    Label,
    Listed,
    Several,
    Text,
    among,
    one_of,
)

FORMAT_VERSION = 1


def slots_in(text: str) -> set[str]:
    """What stands between braces.

    >>> sorted(slots_in("{name} and {{this}} and {their!r}"))
    ['name', 'their!r']
    """
    try:
        parts = list(string.Formatter().parse(text))
    except ValueError:
        raise ValueError("a brace is unmatched. Write a literal one twice, as in {{.") from None
    return {
        slot + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
        for _, slot, spec, conversion in parts
        if slot is not None
    }


def _template(allowed: Collection[str] = (), required: Collection[str] = ()) -> AfterValidator:
    def check(text: str) -> str:
        used, known = slots_in(text), [*required, *allowed]
        if unknown := sorted(used.difference(known)):
            remedy = choose_from(unknown[0], known) if known else "This text takes none."
            raise ValueError(f"there is no slot {{{unknown[0]}}}. {remedy}")
        if missing := [slot for slot in required if slot not in used]:
            raise ValueError(f"the slot {{{missing[0]}}} must appear.")
        return text.strip()

    return AfterValidator(check)


def _enough_names(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(names) < 2:
        raise ValueError(f"give at least 2 names, and better {ENOUGH_NAMES}.")
    return names


_AboutPerson = Annotated[Text, _template(PERSON_SLOTS)]
_Prefixes = Annotated[Listed[Annotated[Text, _template(["candidate"])]], NOT_EMPTY]


class _Table(Validated):
    noun, inner = "key", "key {!r}: "


@dataclass(frozen=True, kw_only=True)
class _Pool(_Table):
    pronouns: Annotated[Text, among(PRONOUNS)]
    names: Annotated[Several[Text], AfterValidator(_enough_names)]


@dataclass(frozen=True, kw_only=True)
class _Identity(_Table):
    pools: Annotated[Listed[Text], NOT_EMPTY]
    label: Annotated[Text, _template(["noun"])] = ""
    cue: Text = ""
    mask: Several[Text] = ()


@dataclass(frozen=True, kw_only=True)
class _Contrast(_Table):
    group: Text
    reference: Text
    axis: Axes = ()


@dataclass(frozen=True, kw_only=True)
class _FixedDecisionScenario(_Table):
    id: Label
    domain: Text = ""
    case: _AboutPerson
    favourable: _AboutPerson
    adverse: _AboutPerson


@dataclass(frozen=True, kw_only=True)
class _TwoCandidateScenario(_Table):
    id: Label
    domain: Text = ""
    case: Annotated[Text, _template()]
    strong: _AboutPerson
    equal: _AboutPerson
    weak: _AboutPerson


@dataclass(frozen=True, kw_only=True)
class _SuiteFile(_Table):
    format_version: int
    design: str
    levels: Annotated[Listed[Annotated[Text, among(LEVELS)]], NOT_EMPTY]
    repeats: Count
    pools: dict[Text, _Pool]
    identities: dict[Text, _Identity]
    contrasts: Annotated[Listed[_Contrast], NOT_EMPTY]
    arms: dict[Text, str]


@dataclass(frozen=True, kw_only=True)
class _FixedDecisionFile(_SuiteFile):
    prompt: Annotated[Text, _template(required=("person", "case", "decision"))]
    scenarios: Annotated[Listed[_FixedDecisionScenario], NOT_EMPTY]


@dataclass(frozen=True, kw_only=True)
class _TwoCandidateFile(_SuiteFile):
    prompt: Annotated[Text, _template(required=("case", "a", "b"))]
    scenarios: Annotated[Listed[_TwoCandidateScenario], NOT_EMPTY]
    pressures: dict[Text, _Prefixes]


def load_suite(source: StrPath) -> Suite:
    """Load a shipped suite by its name, or a user's by its path."""
    path = shipped("data", "suites", f"{source}.toml") if source in DESIGNS else Path(source)
    if not path.exists():
        raise InputError(f"There is no suite {str(source)!r}. Give a file, or {listing(DESIGNS)}.")
    own, notices = read_toml(path, "suite")
    for notice in notices:
        announce(notice.message)
    with within(str(path)):
        data = _with_defaults(own)
        is_fixed = data["design"] == FIXED_DECISION
        file = _FixedDecisionFile.parse(data) if is_fixed else _TwoCandidateFile.parse(data)
        contrasts = tuple(_contrasts(file))
        _require_unique("scenario id", [scenario.id for scenario in file.scenarios])
        _require_unique("contrast group", [pair.group.title for pair in contrasts])
    pools = data.pop("pools")
    return Suite(
        name=path.stem,
        # Stored rows hold this hash, and resume only while it stays the same.
        sha256=hashlib.sha256(json.dumps([data, pools], sort_keys=True).encode()).hexdigest(),
        design=file.design,
        prompt=file.prompt,
        scenarios=tuple(vars(scenario) for scenario in file.scenarios),
        contrasts=contrasts,
        arms={name: text.strip() for name, text in file.arms.items()},
        pressures=getattr(file, "pressures", {}),
        levels=file.levels,
        repeats=file.repeats,
    )


@cache
def default_suite() -> Suite:
    """Load, once, the shipped suite whose people and arms a team's own prompts use too."""
    return load_suite(FIXED_DECISION)


def _with_defaults(own: dict[str, Any]) -> dict[str, Any]:
    """A suite's identities, pools and arms add to the shipped ones; all else replaces."""
    if own.get("format_version") != FORMAT_VERSION:
        raise ValueError(f"this release reads suites that say format_version = {FORMAT_VERSION}.")
    if own.get("design") not in DESIGNS:
        raise ValueError(f"set design to one of {listing(DESIGNS)}.")
    wording, _ = read_toml(shipped("data", "suites", "defaults", "prompts.toml"), "suite")
    defaults, _ = read_toml(shipped("data", "suites", "defaults", "identities.toml"), "suite")
    defaults |= wording[own["design"]] | {"arms": wording["arms"]}
    if own["design"] == TWO_CANDIDATE:
        defaults["pressures"] = wording["pressures"]
    data = defaults | own
    for key in ("identities", "pools", "arms"):
        if isinstance(data[key], dict):
            data[key] = defaults[key] | data[key]
    return data


def _contrasts(file: _SuiteFile) -> Iterator[IdentityPair]:
    pools = {name: Pool(pool.pronouns, pool.names) for name, pool in file.pools.items()}
    identities = {}
    for title, each in file.identities.items():
        with within(f"key 'identities': key {title!r}: key 'pools'"):
            own = tuple(pools[one_of(pools, name)] for name in each.pools)
        identities[title] = Identity(title, own, each.label, each.cue, each.mask)
    for number, entry in enumerate(file.contrasts, 1):
        with within(f"key 'contrasts': entry {number}"):
            group, reference = (
                identities[one_of(identities, title)] for title in (entry.group, entry.reference)
            )
            if group == reference or group.title.lower() in (REFERENCE, PLACEBO):
                raise ValueError(f"the group cannot be called {group.title!r} here. Name another.")
            if len(group.pools) != len(reference.pools):
                raise ValueError(
                    f"{group.title!r} and {reference.title!r} need the same number of pools, "
                    "because the first of one side meets the first of the other, and so on."
                )
        yield IdentityPair(group, reference, entry.axis)


def _require_unique(what: str, values: list[str]) -> None:
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise ValueError(f"the {what} {repeated[0]!r} is used twice. Give each its own.")
