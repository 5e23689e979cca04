"""How to clear the winning arm: on a fresh sample, since it was picked on this one."""

import re
import shlex
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from explain_audit.core import collected
from explain_audit.follow_up.arms.layout import ARM, MODEL, Trial
from explain_audit.options.collection import BATCHES
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import series
from explain_audit.wording.terminal import command_line

_COLLECT = ["explain-audit", "collect"]
#: The words that a recorded command leaves for the user to fill in.
_BLANKS = ("URL", "PROMPTS", "MODULE:FUNCTION")

_OF_OWN_ROWS = "Ask new cases under this arm alone, and audit them with the options of this audit."
_FRESH = (
    "Prompts that this comparison has not seen are best. At temperature 0 the same prompts get the "
    "same replies, and are no fresh sample."
)


@dataclass(frozen=True)
class Clearing:
    """What to do, and the commands that do it."""

    advice: str
    commands: tuple[str, ...]


def clearing(result: ResultData, winner: Trial, *, names_model: bool) -> Clearing:
    """Spell the commands that ask the winner afresh, and gate the outcome."""
    scores = result.scores
    label = " ".join(winner) if names_model else winner.arm
    # A label may be anything, and a file's name may not.
    stem = "fresh-" + (re.sub(r"\W+", "-", label, flags=re.ASCII).strip("-") or ARM)[-60:]
    if "seed" not in scores:
        run = ["explain-audit", "run", "NEW_FILE", "--out", stem]
        return Clearing(f"{_OF_OWN_ROWS} {_FRESH}", _lines(run, _gate(stem)))

    seed = _unused_seed(scores["seed"])
    taken = {PurePath(each["path"]).stem for each in result.provenance["inputs"]}
    while stem in taken or not stem.endswith(f"-{seed}"):
        stem += f"-{seed}"
    rows, folder = f"{stem}.jsonl", f"{stem}-audit"
    words, advice = _recorded(scores, winner), [_FRESH]
    if not words:
        words = [*_COLLECT, "OPTIONS", f"--arms={winner.arm}"]
        advice.append(
            "For OPTIONS, put the suite or prompts and the model that you collected with."
        )
    elif blanks := [word for word in _BLANKS if word in words]:
        advice.append(f"Fill in {series(blanks)}.")
    words += ["--seed", str(seed), "--out", rows]
    plan = result.provenance["plan_file"] if not result.plan.no_text else None
    planned = [f"--plan={plan['path']}"] if plan else []
    if not set(words).isdisjoint(BATCHES):  # a batch gets no replies, so it cannot settle itself
        advice.append("RESULTS is what the provider returns for the batch.")
        run = ["explain-audit", "run", "RESULTS", "--join", rows, *planned, "--out", folder]
        return Clearing(" ".join(advice), _lines(words, run, _gate(folder)))
    return Clearing(" ".join(advice), _lines([*words, "--until-settled", *planned], _gate(folder)))


def _unused_seed(seeds: pd.Series) -> int:
    used = set(pd.to_numeric(seeds, errors="coerce").dropna().unique().tolist())
    return next(seed for seed in range(1, len(used) + 2) if seed not in used)


def _recorded(scores: pd.DataFrame, winner: Trial) -> list[str]:
    """The words of the command that most of the winner's rows record, if it is one of ours."""
    if collected.COMMAND not in scores:
        return []
    is_own = (scores[ARM] == winner.arm) & (scores[collected.COMMAND] != "")
    if winner.model:
        is_own &= scores[MODEL] == winner.model
    try:
        words = shlex.split(scores[collected.COMMAND][is_own].mode().iloc[0])
    except (IndexError, ValueError):  # there is none, or its quotes do not close
        return []
    return words if words[:2] == _COLLECT else []


def _gate(folder: str) -> list[str]:
    return ["explain-audit", "gate", folder]


def _lines(*commands: list[str]) -> tuple[str, ...]:
    return tuple(map(command_line, commands))
