"""The plan file, `audit.toml`: options that are fixed before a run."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from explain_audit.core.encoding import read_text
from explain_audit.core.errors import InputError, Notice, listing
from explain_audit.core.files import StrPath, sha256
from explain_audit.options.plan import OPERATIONAL, SECTIONS, Options
from explain_audit.options.validation import within

FORMAT_VERSION = 1

#: A plan that is silent on these has chosen their defaults.
_ALWAYS_FIXED = ("alpha", "margins", "min_pairs", "metrics", "without", "mask", "lexicons")
#: The judge's setting that names a secret. It is the user's to set, whoever wrote the plan.
_KEY = "api_key_env"


@dataclass(frozen=True)
class PlanFile:
    path: str
    sha256: str
    #: The options that the file states, as it states them but for paths and the name of a key.
    stated: dict[str, Any]
    notices: list[Notice]


@dataclass(frozen=True)
class Request:
    """What a run was asked to do: the plan file's options, under those given directly."""

    options: Options
    #: The names of the options that were given directly.
    given: list[str]
    file: PlanFile | None

    @property
    def overridden(self) -> list[str]:
        """The options that the file fixes, and that were given another value."""
        if self.file is None:
            return []
        fixed = Options.parse(self.file.stated)
        used = replace(self.options, judge_options=_without_key(self.options.judge_options))
        names = sorted({*self.file.stated, *_ALWAYS_FIXED}.difference(OPERATIONAL))
        return [name for name in names if getattr(fixed, name) != getattr(used, name)]

    @property
    def notices(self) -> list[Notice]:
        if self.file is None:
            return []
        if not (changed := self.overridden):
            return self.file.notices
        message = (
            f"The plan {self.file.path} was not followed: {listing(changed)} got another value."
        )
        return [*self.file.notices, Notice("plan_overridden", message)]


def make_request(options: Mapping[str, Any], plan: StrPath | None = None) -> Request:
    given = {name: value for name, value in options.items() if value is not None}
    file = None if plan is None else read_plan_file(plan)
    stated = file.stated if file else {}
    parsed = Options.parse(stated | given)
    if list(parsed.judge_options) == [_KEY]:  # naming a key leaves the plan's settings in force
        settings = stated.get("judge_options", {}) | parsed.judge_options
        parsed = Options.parse(stated | given | {"judge_options": settings})
    return Request(parsed, list(given), file)


def _without_key(judge_options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in judge_options.items() if name != _KEY}


def read_toml(path: StrPath, what: str) -> tuple[dict[str, Any], list[Notice]]:
    """A plan's or a suite's tables, and any notice of its encoding."""
    try:
        text, notices = read_text(path)
        return tomllib.loads(text), notices
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or "it is not a path"
        raise InputError(f"Cannot read the {what} {path}: {cause}. Name a TOML file.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"The {what} {path} is not valid TOML: {error}. Put text in straight quotes, "
            "and a Windows path in single ones."
        ) from None


def read_plan_file(path: StrPath) -> PlanFile:
    """Options stand at the top of the file, or under headings such as `[columns]`."""
    content, notices = read_toml(path, "plan")
    with within(f"In the plan {path}"):
        stated = _flatten(content)
        parsed = Options.parse(stated)
    stated |= _paths(parsed, Path(path))
    if "judge_options" in stated:
        stated["judge_options"] = _without_key(parsed.judge_options)
    if _KEY in parsed.judge_options:
        message = (
            f"The plan's {_KEY!r} is ignored, as a plan file cannot choose which key is sent. "
            f"Name the key with --judge-options {_KEY}=VAR."
        )
        notices = [*notices, Notice("plan_key_ignored", message, warning=False)]
    return PlanFile(str(path), sha256(path), stated, notices)


def _flatten(content: dict[str, Any]) -> dict[str, Any]:
    if (version := content.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(
            f"It has format_version {version!r}, and this release reads {FORMAT_VERSION}. "
            "Upgrade explain-audit."
        )
    options: dict[str, Any] = {}
    for key, value in content.items():
        section = key in SECTIONS and isinstance(value, dict)
        for name, item in (value if section else {key: value}).items():
            if name.replace("-", "_") in options:
                raise InputError(f"Option {name!r} is set twice. Keep one.")
            options[name.replace("-", "_")] = item
    return options


def _paths(plan: Options, file: Path) -> dict[str, Any]:
    """The options that name files, which are relative to the plan."""

    def beside(path: Any) -> Any:
        return str(file.parent / path) if isinstance(path, str) else path

    moved: dict[str, Any] = {}
    if plan.lexicons:
        moved["lexicons"] = {name: beside(source) for name, source in plan.lexicons.items()}
    if plan.join:
        moved["join"] = [beside(path) for path in plan.join]
    if Path(beside(plan.embedding_model)).is_dir():
        moved["embedding_model"] = beside(plan.embedding_model)
    return moved
