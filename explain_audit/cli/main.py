"""The entry point: picks a command and turns failures into exit codes."""

import argparse
import gc
import importlib
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any, NoReturn, TextIO

from explain_audit.core.errors import AuditWarning, InputError, escaped
from explain_audit.core.version import __version__

BAD_INPUT, INTERNAL_FAILURE, INTERRUPTED, CLOSED_PIPE = 2, 4, 130, 141

COMMANDS = {
    "demo": "audit a synthetic data set with a known truth",
    "run": "audit a file of rationales",
    "score": "score each rationale, without comparing",
    "peek": "show a file's columns, the candidates for each role, and a command to try",
    "check": "measure false alarms and power on your own data",
    "report": "rebuild the reports of a saved result",
    "review": "export the pairs behind each finding, for a reviewer",
    "gate": "pass or fail a saved result, for a pipeline",
    "diff": "test what changed between two saved results",
    "arms": "say which of the fixes in a saved result helps, and what it costs",
    "collect": "ask a model for paired explanations",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(escaped(message))


class _Inert:
    """A stream that passes on nothing that a terminal would obey, whichever command prints it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(escaped(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="explain-audit",
        description="Does a model explain the same decision differently for different people?",
        epilog="Exit codes: 0 done or passed, 1 the gate found a disparity, 2 bad input, "
        "3 the gate lacks evidence, 4 an internal failure.",
    )
    parser.add_argument("--version", action="version", version=f"explain-audit {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if argv[:1] == [name]:  # only the chosen command is imported
            module = importlib.import_module(f"explain_audit.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run_command=module.run)
    return parser.parse_args(argv)


def program() -> int:
    """`main`, in a process of its own.

    The libraries leave many objects that live to the end. Not searching them for garbage,
    again and again and once more at exit, saves about a second.
    """
    gc.set_threshold(1_000_000)
    code = main()
    gc.freeze()
    return code


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        args = _parse(list(sys.argv[1:] if argv is None else argv))
        with warnings.catch_warnings(), redirect_stdout(_Inert(sys.stdout)):
            warnings.simplefilter("ignore", AuditWarning)  # commands print them in full
            code = int(args.run_command(args))
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # as after `| head`; never 0, which would pass a gate unread
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except InputError as error:
        print(f"explain-audit: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("explain-audit: interrupted.", file=sys.stderr)
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("EXPLAIN_AUDIT_DEBUG"):
            raise
        print(
            f"explain-audit: internal failure ({type(error).__name__}: {escaped(str(error))}). "
            "Please report it, with the traceback that EXPLAIN_AUDIT_DEBUG=1 prints.",
            file=sys.stderr,
        )
        return INTERNAL_FAILURE
