"""Tells data that holds decisions and no explanations, which is audited on its decisions alone.

That is sure if the replies are nothing but their decisions, or if the table has no text at all. It
is a guess if the column of explanations is blank, since a fault looks the same.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.core.rows import SCORED, prompted_group_column
from explain_audit.core.words import DECISION, EXPLANATION
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells, hints
from explain_audit.read.raw.column_names import (
    PROMPT_COLUMNS,
    STANDARD,
    find_standard,
    is_called,
    named_columns,
)
from explain_audit.read.raw.frame import all_columns, user_columns
from explain_audit.read.raw.remarks import Remarks
from explain_audit.stats.thresholds import MIN_SCENARIOS

#: The code of the warning that the explanations are blank, and the user has not said that they
#: should be.
BLANK_EXPLANATIONS = "blank_explanations"

#: So large a share of the replies must be bare.
_NEARLY_ALL = 0.9
#: Cells of this many words may be explanations, however short.
_WORDS_OF_A_REASON = 3
#: Six letters of Thai, Lao, Japanese or Chinese, which put no spaces between words.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{6}")
_LONGEST_DECISION = 60
#: The notices that concern only what would have been scored.
_OF_SCORING = ("guessed_names", "prompt_terms")


def _may_go_without(plan: Plan) -> bool:
    """Whether no option asks for something that only an audit of explanations does."""
    return not (plan.unpaired or plan.reasoning or plan.score_columns or plan.questions)


def without_rationale(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> Plan:
    """Give a table of decisions a blank column of explanations, unless another may hold them."""
    columns = user_columns(raw)
    standard = ("decision", "winner", "choice") if plan.candidates else ("decision",)
    has_decisions = plan.decision or any(find_standard(columns, name) for name in standard)
    if plan.rationale or plan.wide or find_standard(columns, "rationale") or not has_decisions:
        return plan
    if not plan.decisions_only:
        if not _may_go_without(plan) or _may_hold_explanations(raw, plan):
            return plan
        remarks.note("no_explanations", "No column holds explanations, so only decisions count.")
    raw["rationale"] = cells.constant("", len(raw))
    return replace(plan, decisions_only=True)


def _may_hold_explanations(raw: pd.DataFrame, plan: Plan) -> bool:
    """Whether a column without a role has phrases in it, or the name of a reply."""
    known = [*STANDARD, *PROMPT_COLUMNS, *named_columns(plan), *plan.ignore, "also_mask", "error"]
    for name in (each for each in all_columns(raw) if not is_called(each, known)):
        if name not in raw or hints.suggests(name, "reply"):  # it was too bulky to keep
            return True
        if any(map(_is_a_phrase, cells.spread(raw[name], 200))):
            return True
    return False


def _is_a_phrase(cell: str) -> bool:
    return len(cell.split()) >= _WORDS_OF_A_REASON or bool(_UNSPACED.search(cell))


def settle(frame: pd.DataFrame, words: pd.DataFrame, plan: Plan, remarks: Remarks) -> Plan:
    """Decide whether the decisions alone are audited. If so, a bare decision is a whole reply."""
    answered = frame["status"].isin([*SCORED, "empty"]) & (frame["decision"] != "")
    answered = (answered & (frame["set_aside"] == "")).to_numpy(dtype=bool)
    repeats = _repeats_its_decision(frame, answered)
    if not plan.decisions_only:
        bare = answered & (repeats | (frame["rationale"] == "").to_numpy(dtype=bool))
        share = bare.sum() / max(answered.sum(), 1)
        if not _may_go_without(plan) or share <= 0.5:
            return plan
        explained = answered & ~bare
        if share <= _NEARLY_ALL or _paired_scenarios(frame, explained, plan) >= MIN_SCENARIOS:
            remarks.note(
                "few_explanations",
                f"{bare.sum():,} of the {answered.sum():,} decisions have no explanation. To audit "
                "the decisions alone, pass --decisions-only.",
            )
            return plan
        states_it = repeats | (words[DECISION].to_numpy() > 0) if DECISION in words else repeats
        _say_why(int(bare.sum()), int((bare & states_it).sum()), int(answered.sum()), remarks)

    frame["status"] = cells.replace_where(
        frame["status"], answered & (frame["status"] == "empty"), "ok"
    )
    if repeats.any():
        frame["rationale"] = frame["rationale"].mask(repeats, "")
        words[DECISION] = words.get(DECISION, 0) + words[EXPLANATION] * repeats
        words[EXPLANATION] *= ~repeats
    return replace(plan, decisions_only=True)


def without_notices_of_scoring(remarks: Remarks) -> None:
    """Take back what was said of masking, once it is known that no text is scored."""
    remarks.notices[:] = [each for each in remarks.notices if each.code not in _OF_SCORING]


def _repeats_its_decision(frame: pd.DataFrame, answered: np.ndarray) -> np.ndarray:
    """Mark the rows whose text is only the decision that a column gives."""
    lengths = frame["rationale"].str.len().to_numpy()
    short = answered & (lengths > 0) & (lengths <= _LONGEST_DECISION)
    repeats = np.zeros(len(frame), dtype=bool)
    if 2 * (short | (lengths == 0))[answered].sum() > answered.sum() and short.any():
        said = cells.recode(cells.decision_key, frame["rationale"][short].str.strip("*"))
        repeats[short] = said.to_numpy() == frame["decision"][short].to_numpy()
    return repeats


def _paired_scenarios(frame: pd.DataFrame, explained: np.ndarray, plan: Plan) -> int:
    """Count the scenarios in which two groups have an explanation of the same decision."""
    case = ["scenario", "decision", *plan.by, *plan.match]
    side = prompted_group_column(frame)
    rows = frame.loc[explained, list(dict.fromkeys([*case, side]))].drop_duplicates()
    return int(rows["scenario"][rows.duplicated(case)].nunique())


def _say_why(bare: int, stated: int, answered: int, remarks: Remarks) -> None:
    which = f"{bare:,} of the {answered:,}" if bare < answered else "All"
    if stated > _NEARLY_ALL * bare:
        remarks.note("no_explanations", f"{which} replies are a decision and nothing more.")
    else:
        remarks.warn(
            BLANK_EXPLANATIONS,
            f"{which} decisions have a blank explanation. If the texts were lost, or are in "
            "another column, mend the export or name that column with --rationale. If there are "
            "meant to be none, pass --decisions-only.",
        )
