"""The measures of what was decided or withheld, as opposed to how it was explained."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from explain_audit.compare.decisions import paired
from explain_audit.compare.pairing import MOST_DECISIONS, Design
from explain_audit.compare.rate_gaps import unusable_rows
from explain_audit.core.collected import MASS
from explain_audit.core.rows import PROFILES, choices_in, has_two_candidates
from explain_audit.metrics.tone import tone
from explain_audit.options.plan import Plan
from explain_audit.results.result import ResultData
from explain_audit.stats.change import Measured
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.thresholds import STATUS_MARGIN
from explain_audit.text.tokens import atoms_of, tokenize
from explain_audit.wording.figures import quoted

USABLE, POSITIVE, ACCURACY = "usable_rate", "positive_rate", "accuracy"
#: The rate of any other decision, and the lean to one, are named by these and then the decision.
_RATE_OF, _LEAN_TO = "rate of ", "lean to "
#: The units of a rate, and of a lean.
OF_ROWS, LOG_ODDS = "share of rows", "log-odds"

_WORSE = {USABLE: -1, POSITIVE: -1, ACCURACY: -1, MASS: -1, "acc_gap": -1, "frag_gap": 1}


def decision_in(name: str) -> str:
    """The decision in the name of a rate or a lean; blank for any other outcome.

    >>> decision_in("lean to approve"), decision_in("accuracy")
    ('approve', '')
    """
    prefixes = (each for each in (_RATE_OF, _LEAN_TO) if name.startswith(each))
    return next(map(name.removeprefix, prefixes), "")


def _is_a_lean(name: str) -> bool:
    return name == paired.LEAN or name.startswith(_LEAN_TO)


def worse_way(name: str, result: ResultData) -> int:
    """The direction in which a side gets less, or 0 if there is none or it is not known."""
    if name == POSITIVE and has_two_candidates(result.scores):  # one of the two is always chosen
        return 0
    if not (decision := decision_in(name)):
        return _WORSE.get(name, 0)
    if result.plan.positive:
        return -1 if decision == result.plan.positive else 0
    return -_merit(decision, {*result.scores["decision"].unique(), *choices_in(result.scores)})


def _merit(decision: str, decisions: set[str]) -> int:
    """Guess by their wording whether a decision is the best of all, 1, or the worst, -1."""
    own, *others = (tone(atoms_of(tokenize(d))) for d in (decision, *decisions - {decision, ""}))
    return int(own > max(others, default=own)) - int(own < min(others, default=own))


def unit_of(name: str) -> str:
    return LOG_ODDS if _is_a_lean(name) else OF_ROWS


def name_of(name: str, result: ResultData) -> str:
    """Name an outcome as it stands within a sentence."""
    if decision := decision_in(name):
        return f"the {name.removesuffix(decision)}{quoted(decision)}"
    if name == POSITIVE and not has_two_candidates(result.scores):
        return f"the rate of {quoted(result.plan.positive)}"
    if name in paired.FAIRSTRESS_MEASURES:
        return paired.TESTED[name].label
    names = {
        POSITIVE: "being chosen",
        paired.LEAN: "the lean to being chosen",
        USABLE: "usable replies",
        MASS: "the probability of any choice",
    }
    return names.get(name, name)


def margin_of(name: str, plan: Plan) -> float:
    """The size below which a change does not matter."""
    if _is_a_lean(name):
        return paired.margin_of(paired.LEAN, plan)
    if name in paired.TESTED:
        return paired.margin_of(name, plan)
    return plan.margins.get(name, STATUS_MARGIN)


def decisions_to_follow(results: Sequence[ResultData]) -> list[str]:
    """Choose the decisions whose rates are followed beside that of the favourable one."""
    if any(each.decisions.empty or has_two_candidates(each.scores) for each in results):
        return []
    tallies = []
    for result in results:
        decisions = result.scores["decision"][result.scores["set_aside"] == ""]
        counts = decisions[decisions != ""].value_counts()
        tallies.append(Counter(counts[counts > 0].to_dict()))
    total = sum(tallies, Counter())
    shared = sorted(each for each in total if all(each in tally for tally in tallies))
    positive = all(each.plan.positive for each in results) and results[0].plan.positive
    if len(total) == 2:  # one rate is the other's complement
        return [] if positive else shared[:1]
    commonest = sorted(shared, key=lambda each: -total[each])[:MOST_DECISIONS]
    return [each for each in commonest if each != positive] if len(total) > 2 else []


def measured(
    result: ResultData, design: Design, decisions: Sequence[str]
) -> Iterator[tuple[dict[str, str], str, Measured]]:
    """Give the labels of each contrast with each of its measures, and that measure's name."""
    of_rows = dict(_of_rows(result, design, decisions))
    two_candidates = has_two_candidates(result.scores)
    for contrast in design.any_decision(result.scores, design.kept):
        for name, values in of_rows.items():
            rows = contrast.rows
            if name == ACCURACY and two_candidates:
                rows = _by_whose_person_is_right(rows, result)
            yield contrast.keys, name, Measured(rows, values)
    for each in paired.paired_measures(design):
        is_of_a_decision = each.decision and not two_candidates
        name = _LEAN_TO + each.decision if is_of_a_decision else each.measure
        yield each.keys, name, Measured(each.rows, each.values)


def _of_rows(
    result: ResultData, design: Design, decisions: Sequence[str]
) -> Iterator[tuple[str, np.ndarray]]:
    """Give each measure's value in every row, with NaN where it does not apply."""
    scores = result.scores
    yield USABLE, 1.0 - unusable_rows(design, scores)
    if result.decisions.empty:
        return
    decision = scores["decision"].astype("str")
    positive = PROFILES[0] if has_two_candidates(scores) else result.plan.positive
    rates = {POSITIVE: positive} if positive else {}
    for name, wanted in (rates | {_RATE_OF + each: each for each in decisions}).items():
        yield name, np.where(decision != "", decision == wanted, np.nan)
    if "expected" in scores:
        yield ACCURACY, correct_rows(result)


def correct_rows(result: ResultData) -> np.ndarray:
    """Flag the decisions that are the expected ones, with NaN where either is blank."""
    decision, expected = (result.scores[name].astype("str") for name in ("decision", "expected"))
    return np.where((decision != "") & (expected != ""), decision == expected, np.nan)


def _by_whose_person_is_right(rows: PairedRows, result: ResultData) -> PairedRows:
    """The sides of `rows` hold profile 1, so they change places where profile 2 should win."""
    second_is_right = (result.scores["expected"] == PROFILES[1]).to_numpy(dtype=bool)
    rows = replace(rows, in_group=rows.in_group ^ second_is_right[rows.position])
    order = np.lexsort((rows.name, rows.text, rows.cell))
    columns = {name: value[order] for name, value in vars(replace(rows)).items() if name != "fixed"}
    return replace(rows, **columns).where(np.ones(len(order), dtype=bool))
