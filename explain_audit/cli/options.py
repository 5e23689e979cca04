"""Command-line flags, built from the classes of options."""

import argparse
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Any

from explain_audit.core.errors import InputError
from explain_audit.core.files import legible
from explain_audit.core.folder import check_writable
from explain_audit.options.flags import Flag, flag_for, flags_of
from explain_audit.options.plan import SECTIONS, Options
from explain_audit.options.plan_file import make_request
from explain_audit.options.values import split_lists


def add_flags(
    parser: Any, options: type, only: Collection[str] | None = None, **settings: dict[str, Any]
) -> None:
    """Add a flag for each option, or for those in `only`. `settings` go to argparse, by option."""
    flags = flags_of(options)
    for each in fields(options):
        if only is not None and each.name not in only:
            continue
        flag = flags[each.name]
        own: dict[str, Any] = {"default": None, "help": flag.help}
        if isinstance(each.default, bool):
            own["action"] = argparse.BooleanOptionalAction if each.default else "store_true"
        else:
            own |= {"metavar": flag.metavar, "action": "append" if flag.repeats else "store"}
            if not flag.repeats and each.default not in (None, ""):
                own["help"] += f"; default: {each.default}"
        parser.add_argument(flag_for(each.name), **own | settings.get(each.name, {}))


def add_options(parser: argparse.ArgumentParser, only: Collection[str] = SECTIONS) -> None:
    """Add a flag for each option of an audit that `only` names, by itself or by its section."""
    for name, section in SECTIONS.items():
        group = parser.add_argument_group(name)
        add_flags(
            group, section, None if name in only else only, discover={"nargs": "?", "const": "all"}
        )


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or globs")
    parser.add_argument("--plan", metavar="FILE", help="a plan file, such as audit.toml")


def given_options(args: argparse.Namespace, options: type = Options) -> dict[str, Any]:
    """The options that the user typed, as the library takes them."""
    given = {}
    for name, flag in flags_of(options).items():
        if (value := getattr(args, name, None)) is not None:
            value = split_lists(value) if flag.commas else value
            given[name] = _keyed(name, flag, value) if flag.keyed and not flag.as_typed else value
    return given


def check_folder(files: list[Any], out: str, plan: str | None, options: dict[str, Any]) -> None:
    """Fail now, not after the scoring, if the result could not or must not be saved in `out`."""
    from explain_audit.results.inputs import (
        refuse_to_overwrite_inputs,
        reviews_to_keep,
        saved_files,
    )

    request = make_request(options, plan)
    refuse_to_overwrite_inputs(saved_files(out), files, request)
    reviews_to_keep(out, no_text=request.options.no_text)
    check_writable(out)


def _keyed(name: str, flag: Flag, items: list[str]) -> dict[str, Any]:
    """Where commas separate the entries, a key has one value; otherwise it collects them."""
    values: dict[str, Any] = {}
    for item in items:
        key, equals, value = item.partition("=")
        if not equals and name == "lexicons":
            key, value = legible(Path(item).stem), item
        elif not equals:
            raise InputError(f"--{name} takes {flag.metavar}, got {item!r}.")
        key = key.strip()
        values[key] = value if flag.commas else [*values.get(key, []), value]
    return values
