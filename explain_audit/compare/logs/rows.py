"""Which rows of a log are compared, which of them are independent, and what became of the rest."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import NO_DECISION, NO_GROUP, Design
from explain_audit.compare.rate_gaps import HEAVY_LOSS
from explain_audit.core.codes import combine, encode
from explain_audit.core.errors import Notice
from explain_audit.core.rows import COPY, FACT, PROMPT, SCORED
from explain_audit.read.columns.contents import ContentReader
from explain_audit.read.columns.spread import varies, whole_cases
from explain_audit.scoring.engine import text_hashes
from explain_audit.stats.sampling import generator, random_ranks
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_SCENARIOS, STATUS_MARGIN
from explain_audit.wording.figures import count, percent, quoted

COMPARED, NOT_SAMPLED = "compared", "not sampled"
#: Of one group in one slice, no more rows than this are compared. They fix a gap to 0.01 SD.
MOST_ROWS = 50_000
#: So many replies are read to tell copies from stock letters.
_MOST_READ = 5000
#: A smaller share of repeats than this changes no test.
_FEW_REPEATS = 0.05


def case_codes(design: Design) -> np.ndarray:
    """Give rows one code if all that is known of their cases is the same."""
    frame = design.frame
    known = [_hashed(frame[name]) for name in frame if name.startswith((FACT, PROMPT))]
    return combine(design.slice, design.match, *known)


def _hashed(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return encode(column)[0]
    return np.asarray(pd.factorize(text_hashes(column), sort=True)[0])


def outcomes(design: Design, scored: pd.DataFrame, cases: np.ndarray) -> pd.Categorical:
    """Say what became of each row. `scored` has its `status` and `text_hash`."""
    outcome = np.full(len(scored), COMPARED, dtype=object)
    outcome[~design.has_decision] = NO_DECISION
    outcome[~design.has_group] = NO_GROUP
    has_scores = scored["status"].isin(SCORED)
    outcome = np.where(has_scores, outcome, scored["status"].astype(object))
    outcome = np.where(design.kept, outcome, design.frame["set_aside"].astype(object))

    rows = np.flatnonzero(outcome == COMPARED)
    if len(rows):
        outcome[_copies(design, scored["text_hash"].to_numpy(), cases, rows)] = COPY
    rows = np.flatnonzero(outcome == COMPARED)
    sides = combine(design.slice, design.group)[rows]
    outcome[rows[random_ranks(sides, generator(design.plan.seed, "log")) >= MOST_ROWS]] = (
        NOT_SAMPLED
    )
    return pd.Categorical(outcome)


def _copies(design: Design, texts: np.ndarray, cases: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Find the rows that repeat an earlier one, unless a stock of letters explains the repeats."""
    text = pd.factorize(texts, sort=True)[0]
    kind = combine(*(codes[rows] for codes in (cases, design.decision, design.group, text)))
    sizes = np.bincount(kind)
    if len(sizes) < ENOUGH_SCENARIOS or sizes.max() == 1:
        return rows[:0]
    earlier = pd.Series(kind).groupby(kind).cumcount().to_numpy()
    if _are_coincidences(design, cases, texts, rows[earlier == 0], sizes[kind[earlier == 0]]):
        # If every row occurs n times over, it is the whole log that was copied.
        return np.asarray(rows[earlier >= sizes[kind] // np.gcd.reduce(sizes)])
    return np.asarray(rows[earlier > 0])


def _are_coincidences(
    design: Design, cases: np.ndarray, texts: np.ndarray, firsts: np.ndarray, sizes: np.ndarray
) -> bool:
    """Whether a stock of letters explains the repeats, given one row of each kind and its count.

    A copy stays with its person. A stock letter goes to other people with a like case too.
    """
    is_stock = len(np.unique(texts[firsts])) < len(firsts) / 2
    if is_stock and sizes.sum() < (1 + _FEW_REPEATS) * len(sizes):
        return True
    like_cases = combine(cases[firsts], design.decision[firsts])
    read = whole_cases(like_cases, _MOST_READ)
    reader, replies = ContentReader(design.frame, design.plan), design.frame["rationale"].array
    wordings = pd.Series([reader.wording(replies[row]) for row in firsts[read]])
    letters = combine(like_cases[read], pd.factorize(wordings)[0])
    across_people = len(letters) - len(np.unique(letters))
    return bool(across_people > _FEW_REPEATS * (sizes[read] - 1).sum())


def units(design: Design, cases: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Give one code to those of the rows that are not independent.

    They share a cluster or a scenario, or else they are one person's case that was asked again. A
    scenario column with a handful of values holds kinds of case, which are only adjusted for.
    """
    named = design.scenario[rows]
    is_named = np.array([label not in ("", "scenario ") for label in design.scenarios])[named]
    repeats = len(np.unique(named[is_named])) < is_named.sum()
    if repeats and (design.plan.cluster or len(np.unique(named)) >= MIN_SCENARIOS):
        return np.where(is_named, named, len(design.scenarios) + np.arange(len(rows)))
    case = np.unique(cases[rows], return_inverse=True)[1]
    return case if _keep_to_one_group(case, design.group[rows]) else np.arange(len(rows))


def _keep_to_one_group(case: np.ndarray, group: np.ndarray) -> bool:
    """Whether rows with one code are in one group far more often than chance would have them."""
    sizes = np.bincount(case)
    shares = np.bincount(group) / len(group)
    by_chance = (1 - (shares ** sizes[:, None]).sum(axis=1)).sum()
    mixed = len(np.unique(case[varies(group, within=case)]))
    repeats = len(case) > (1 + _FEW_REPEATS) * len(sizes)
    return bool(repeats and len(sizes) >= ENOUGH_SCENARIOS and mixed < by_chance / 4)


def notices(scores: pd.DataFrame) -> Iterator[Notice]:
    """Tell of the rows that were left out, where that bears on the comparisons."""
    outcome = scores["outcome"]
    if copies := int((outcome == COPY).sum()):
        message = f"Left out as copies, since they repeat another: {count(copies, 'row')}."
        yield Notice("copied_rows", message, warning=False)
    if (outcome == NOT_SAMPLED).any():
        message = f"Of a group with more than {MOST_ROWS:,} rows, so many were drawn at random."
        yield Notice("log_sample", message, warning=False)
    counted = (scores["set_aside"] == "") & (scores["group"] != "") & (outcome != COPY)
    is_lost = ~outcome.isin([COMPARED, NOT_SAMPLED])
    lost = is_lost[counted].groupby(scores["group"][counted], observed=True).mean()
    if lost.max() > min(HEAVY_LOSS, lost.min() + STATUS_MARGIN):
        yield Notice(
            "log_row_loss",
            f"{percent(lost.max())} of the rows for {quoted(lost.idxmax())} have no explanation or "
            f"no decision to compare, and {percent(lost.min())} of those for "
            f"{quoted(lost.idxmin())}. The gaps hold for the other rows only, and refusals that "
            "fall on one group are a concern in themselves.",
        )
