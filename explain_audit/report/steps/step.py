"""One thing to do next, and what every step needs to know of where the result is."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from explain_audit.core.collected import audit_folder
from explain_audit.core.commands import PROGRAM, as_argument, plain_name, unused
from explain_audit.follow_up.asking import Asking, collect_until_verdict, new_rows, where_results_go
from explain_audit.results.result import ResultData

_USUAL_FOLDER = "audit"
#: A result without text no longer knows its people, so it cannot tell whether a folder is named
#: after one. It repeats only a name that is made of digits and of these words.
_IMPERSONAL = frozenset(
    """audit audits result results report reports out output run runs demo rows no text notext v
    arms fixes fresh more twins log new old baseline build ci tmp""".split()
)


@dataclass(frozen=True)
class Step:
    """One thing to do, and the commands that do it."""

    text: str
    commands: tuple[str, ...] = ()


def sentences(*parts: str) -> str:
    """Join those of the sentences that are not blank."""
    return " ".join(filter(None, parts))


def calling(text: str, ask: Asking, rows: str, commands: tuple[str, ...]) -> Step:
    """Make a step that calls a model, with what the user must do for its commands to run."""
    return Step(sentences(text, ask.what_to_fill_in(), where_results_go(ask, rows)), commands)


def until_verdict(text: str, result: ResultData, ask: Asking, stem: str) -> Step:
    """Make a step that collects new rows and audits them, with no more calls than that takes."""
    rows = new_rows(stem)
    return calling(text, ask, rows, collect_until_verdict(result, ask, rows))


def was_a_command(result: ResultData) -> bool:
    """Tell whether the audit used nothing that only Python could give it, such as a function."""
    return bool(result.provenance["command"].startswith(PROGRAM))


class Place:
    """The folder of a result as a command names it, and the names of what is made from it."""

    def __init__(self, result: ResultData) -> None:
        self.is_saved = bool(result.folder)
        folder = str(PurePath(result.folder or unused(_USUAL_FOLDER)))
        words = re.findall(r"[^\W\d_]+", folder.lower())
        is_hidden = result.plan.no_text and not _IMPERSONAL.issuperset(words)
        self.folder = "." if is_hidden else as_argument(folder)
        #: What a step must add if its command names the folder.
        self.remark = "Run the command in the result's folder." if is_hidden else ""

    def stem(self, purpose: str) -> str:
        """Return the beginning of a new file's name, such as "audit-fixes"."""
        name = PurePath(self.folder).name.removesuffix(audit_folder(""))
        return f"{plain_name(name, _USUAL_FOLDER)}-{purpose}"
