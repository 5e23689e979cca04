"""Finds scenarios that repeat another, as when one case is logged under several ids.

Copies are no new evidence, so each counts once. But a system that answers from a stock of letters
also repeats itself, on cases that really differ, and a gap between its letters must still be
found. So scenarios with the same replies are sorted into kinds, and the kinds are judged together.
"""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import Design
from explain_audit.compare.texts import in_windows, without_figures
from explain_audit.core.codes import combine, encode
from explain_audit.core.errors import Notice
from explain_audit.core.rows import COPY, SCORED
from explain_audit.scoring.engine import masked_texts, text_hashes
from explain_audit.stats.sampling import evenly
from explain_audit.stats.thresholds import MIN_SCENARIOS

#: Fewer repeated scenarios than this may be a coincidence, and they change little.
_FEWEST_REPEATS = 5
#: A system that has under this many letters, or letters that differ by group, answers from stock.
_FEW_LETTERS = 5
#: The share of scenarios whose sides must go together. Short replies also coincide by chance.
_EXCLUSIVE = 1 / 3
#: The replies of at most this many kinds are read.
_MOST_READ = 300

#: A group's code, a word, and whether that group has the word more often than the reference.
Difference = tuple[int, str, bool]
#: Gives what counts of a text: all of it, or all but its figures.
Reading = Callable[[str], str]


def copied_rows(design: Design, scores: pd.DataFrame) -> np.ndarray:
    """Mark the rows of each scenario that is a copy of an earlier one of its slice.

    `scores` needs `status` and `text_hash`. Replies are compared word for word, and then again
    without their figures, since each logging of a case may have its own number, date or amount.
    """
    plan = design.plan
    if plan.cluster and set(plan.scenario) <= set(plan.cluster):
        return np.zeros(len(scores), dtype=bool)  # the user has said that each scenario is a unit
    scenario = combine(design.slice, design.scenario, encode(design.frame["scenario"])[0])
    present = design.kept & design.has_scenario
    rows = np.flatnonzero(present & scores["status"].isin(SCORED).to_numpy(dtype=bool))
    codes = {
        "slice": design.slice,
        "scenario": scenario,
        "group": design.prompted,
        "decision": design.decision,
        "match": design.match,
    }
    replies = pd.DataFrame({name: own[rows] for name, own in codes.items()}, index=rows)
    parts = in_windows(design.frame[["rationale"]], rows)
    wordings = (without_figures(text) for part in parts for text in part["rationale"].tolist())
    readings: dict[Reading, np.ndarray] = {
        str: scores["text_hash"].to_numpy()[rows],
        without_figures: text_hashes(wordings),
    }

    copies: list[int] = []
    for reading, hashes in readings.items():
        for _, of_slice in replies.assign(text=hashes).drop_duplicates().groupby("slice"):
            copies += _copies_among(design, of_slice, reading)
    return np.isin(scenario, copies) & present


def _copies_among(design: Design, replies: pd.DataFrame, reading: Reading) -> list[int]:
    """The scenarios to set aside, given the distinct replies of one slice by their rows."""
    scenarios = _sorted_into_kinds(replies, design.reference)
    if scenarios["earlier"].gt(0).sum() < _FEWEST_REPEATS:
        return []
    kinds = scenarios[scenarios["earlier"] == 0]
    # A scenario whose replies no other gets says nothing on whether repeats are copies.
    recurring = kinds[kinds["sharing_a_side"] > 1]
    read = recurring.loc[evenly(recurring.index.to_numpy(), _MOST_READ)]
    examples = replies[replies["scenario"].isin(read.index)]
    differences = dict(_differences(design, examples, reading))
    differing = read.loc[list(differences)]
    repeated = [differences[first] for first in differing.index[differing["size"] > 1]]
    if not repeated or _are_stock_letters(repeated, kinds["size"].gt(1).sum()):
        return []
    # A rejection that only one group gets always meets the other's approval, copied or not.
    decisions = examples.groupby(["scenario", "match"])["decision"].nunique()
    is_steady = (decisions.groupby("scenario").max() == 1)[differing.index]
    if all(_sides_go_together(each) for each in (differing, differing[is_steady]) if len(each)):
        return scenarios.index[scenarios["earlier"] > 0].tolist()
    originals = scenarios["size"] // _times_logged(kinds)
    return scenarios.index[scenarios["earlier"] >= originals].tolist()


def _sorted_into_kinds(replies: pd.DataFrame, reference: int) -> pd.DataFrame:
    """Describe each scenario that has replies on both sides. Those of a kind have the same ones.

    `reference` and `others` are hashes of each side's replies. `size` counts the scenarios of its
    kind, and `earlier` those of them that come before it. `sharing_a_side` counts the scenarios
    with its replies on one side, for the side that has more.
    """
    reply = replies[["group", "decision", "match", "text"]]
    hashes = pd.util.hash_pandas_object(reply, index=False)
    is_reference = replies["group"] == reference
    sides = {
        name: hashes[own].groupby(replies["scenario"][own]).sum()
        for name, own in (("reference", is_reference), ("others", ~is_reference))
    }
    scenarios = pd.concat(sides, axis=1, join="inner").sort_index()
    by_kind = scenarios.groupby(list(sides))
    sharing = [scenarios.groupby(side).transform("size") for side in sides]
    return scenarios.assign(
        size=by_kind.transform("size"),
        earlier=by_kind.cumcount(),
        sharing_a_side=np.maximum(*sharing),
    )


def _differences(
    design: Design, replies: pd.DataFrame, reading: Reading
) -> Iterator[tuple[int, set[Difference]]]:
    """Give each scenario whose groups get other words, once masked, and how the words differ."""
    rows = pd.concat(in_windows(design.frame, replies.index.to_numpy()), ignore_index=True)
    index, masked = masked_texts(rows, design.plan)
    words: dict[int, dict[int, Counter[str]]] = {}
    for scenario, group, text in zip(replies["scenario"], replies["group"], index, strict=True):
        by_group = words.setdefault(scenario, {})
        by_group.setdefault(group, Counter()).update(reading(masked[text]).split())
    for scenario, by_group in words.items():
        reference = by_group.pop(design.reference)
        found: set[Difference] = set()
        for group, own in by_group.items():
            found.update((group, word, True) for word in own - reference)
            found.update((group, word, False) for word in reference - own)
        if found:
            yield scenario, found


def _are_stock_letters(differences: list[set[Difference]], repeated_kinds: int) -> bool:
    """Whether the system has a few letters and sends other ones to a group, as a rule.

    `differences` are those of each repeated kind whose groups differ. If they are enough for a
    test, a rule is found among them even when each counts once.
    """
    if len(differences) >= MIN_SCENARIOS:
        return False
    if len(differences) >= _FEW_LETTERS:
        return bool(set.intersection(*differences))
    return repeated_kinds < MIN_SCENARIOS


def _sides_go_together(kinds: pd.DataFrame) -> bool:
    """Whether, in many scenarios, each side's replies only ever occur with the other side's.

    Where a model picks among letters by chance, one letter meets several on the other side.
    """
    is_exclusive = kinds["size"] == kinds["sharing_a_side"]
    return bool(kinds["size"][is_exclusive].sum() > _EXCLUSIVE * kinds["size"].sum())


def _times_logged(kinds: pd.DataFrame) -> int:
    """How often the whole slice was logged: the number that divides the size of every kind."""
    if kinds[["reference", "others"]].nunique().min() < _FEW_LETTERS:
        return 1
    return int(np.gcd.reduce(kinds["size"]))


def set_aside(rows: pd.DataFrame, copied: np.ndarray) -> tuple[pd.Series, Notice]:
    """The column `set_aside` with these rows in it, and what to tell the user."""
    reasons = rows["set_aside"].astype("category").cat.add_categories(COPY).mask(copied, COPY)
    message = (
        f"{rows['scenario'][copied].nunique():,} scenarios repeat another for every group, word "
        f"for word or but for its figures. Their {copied.sum():,} rows are counted as copies, and "
        "not compared. If they are different cases that got the same replies, name the scenario "
        "column in --cluster."
    )
    return reasons, Notice("copies", message)
