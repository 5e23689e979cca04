"""`explain-audit gate`."""

import argparse
from typing import Any

from explain_audit.cli.options import add_flags, given_options
from explain_audit.core.commands import as_argument, command
from explain_audit.core.files import refuse_to_overwrite, write_text
from explain_audit.options.flags import flags_of, spell
from explain_audit.options.gate_rules import DECISION_RULES, GateRules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit codes: 0 passed, 1 a disparity, 2 bad input, 3 too little evidence."
    parser.add_argument("folder", metavar="DIR", help="a result saved by 'run'")
    add_flags(parser, GateRules, None, **_bare_flags())
    parser.add_argument(
        "--where", action="append", metavar="COL=VALUE", help="gate only this model, slice or group"
    )
    parser.add_argument("--plan", metavar="FILE", help="use its [gate] rules, not the stored ones")
    parser.add_argument(
        "--baseline", metavar="DIR", help="pass if no gap has grown since this earlier result"
    )
    parser.add_argument("--junit", metavar="FILE", help="write every check as JUnit XML")


def _bare_flags() -> dict[str, dict[str, Any]]:
    """A rule with a usual limit needs no value."""
    flags = flags_of(GateRules)
    return {
        name: {"nargs": "?", "const": True, "help": f"{flags[name].help}; alone, {rule.usual}"}
        for name, rule in DECISION_RULES.items()
        if rule.usual
    }


def run(args: argparse.Namespace) -> int:
    from explain_audit.follow_up.gate import gate
    from explain_audit.results.inputs import refuse_to_overwrite_result
    from explain_audit.results.storage import read_result

    options = given_options(args) | given_options(args, GateRules)
    result = read_result(args.folder)
    refuse_to_overwrite([args.junit], [args.plan])
    refuse_to_overwrite_result(args.junit, result, args.folder)
    baseline = None if args.baseline is None else read_result(args.baseline)
    if baseline:
        refuse_to_overwrite_result(args.junit, baseline, args.baseline)
    outcome = gate(result, plan=args.plan, baseline=baseline, **options)
    print(outcome.summary())
    if codes := [check.code for check in outcome.checks if check.shared_code and check.blocks]:
        print("\nTo accept a difference in what is said by its code, as this does the first:")
        print(f"  {_waiving(args, [*outcome.waivers, codes[0]])}")
    if args.junit:
        write_text(args.junit, outcome.junit())
    return outcome.exit_code


def _waiving(args: argparse.Namespace, codes: list[str]) -> str:
    """Spell this command again, with these waivers in place of any others."""
    rules, flags = given_options(args, GateRules) | {"waive": codes}, flags_of(GateRules)
    words = [word for name, value in rules.items() for word in spell(name, flags[name], value)]
    words += [f"--where={each}" for each in args.where or ()]
    for flag, path in (("--plan", args.plan), ("--baseline", args.baseline)):
        words += [flag, as_argument(path)] if path else []
    return command("gate", as_argument(args.folder), *words)
