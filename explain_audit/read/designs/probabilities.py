"""Collected rows that hold the probability of each choice in place of a reply."""

from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.core.collected import MASS, PROBABILITIES
from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import PROBABILITY, PROFILES
from explain_audit.options.plan import Plan
from explain_audit.read.columns.collection import forget
from explain_audit.read.raw import cells
from explain_audit.read.raw.frame import CARRIED, origin, place

_PREFIX = f"{PROBABILITIES}."
_SLOTS = ["a", "b"]


def add_choices(raw: pd.DataFrame, kept: pd.Series, plan: Plan) -> Plan:
    """Make each row's likeliest choice its decision, and carry its probabilities to the scores."""
    answered = (kept & (raw["status"] == "ok")).to_numpy(dtype=bool)
    columns = [name for name in raw if name.startswith(_PREFIX) and (raw[name][kept] != "").any()]
    choices = [cells.decision_key(name.removeprefix(_PREFIX)) for name in columns]
    if len(set(choices)) < max(len(choices), 2):
        raise InputError(
            f"The rows of {origin(raw)} do not have the probabilities of two different choices. "
            "If the calls failed, mend the fault in their column 'error', and collect again."
        )
    chances = np.column_stack([_numbers(raw, name, answered) for name in columns])
    total = chances.sum(axis=1, keepdims=True)
    if (are_zero := total[:, 0] == 0).any():
        raise InputError(
            f"{place(raw, are_zero.argmax())}: every choice has the probability 0. Collect the row "
            "again, or give it the status 'error'."
        )
    chances /= total
    mass = _numbers(raw, MASS, answered) if MASS in raw else total[:, 0]
    likeliest = np.where(answered, np.nan_to_num(chances).argmax(axis=1), len(choices))
    forget(raw, plan, PROBABILITIES, MASS)

    raw["decision"] = cells.from_codes(likeliest, [*choices, ""])
    raw["rationale"] = cells.constant("", len(raw))
    raw[CARRIED + MASS] = mass.clip(max=1)
    for choice, own in _by_choice(raw, choices, chances).items():
        raw[CARRIED + PROBABILITY + choice] = own
    return replace(plan, decisions_only=True)


def _by_choice(raw: pd.DataFrame, choices: list[str], chances: np.ndarray) -> dict[str, np.ndarray]:
    """With two candidates the choices are slots, and become the profiles that stood in them."""
    by_choice = dict(zip(choices, chances.T, strict=True))
    if "profile_1_slot" not in raw:
        return by_choice
    if sorted(choices) != _SLOTS:
        raise InputError(
            f"The choices between two candidates must be A and B, but {origin(raw)} has "
            f"{listing(choices)}. Audit each collection by itself."
        )
    is_in_a, (a, b) = raw["profile_1_slot"] == "A", (by_choice[slot] for slot in _SLOTS)
    return {PROFILES[0]: np.where(is_in_a, a, b), PROFILES[1]: np.where(is_in_a, b, a)}


def _numbers(raw: pd.DataFrame, name: str, answered: np.ndarray) -> np.ndarray:
    """Read a column of probabilities. A row that was not answered has none."""
    written = cells.as_plain(raw[name])
    with_points = written.str.replace(",", ".", n=1)  # as a spreadsheet may have saved it
    numbers = pd.to_numeric(with_points, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (wrong := answered & ~(np.isfinite(numbers) & (numbers >= 0))).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{place(raw, row)}: {name!r} is {written.iloc[row][:40]!r}, and not a probability. "
            "Mend the row; or, if the files have different choices, audit each by itself."
        )
    return np.where(answered, numbers, np.nan)
