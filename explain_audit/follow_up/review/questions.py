"""Pairs on which to check the judge, whether or not its answers differ by group."""

import numpy as np

from explain_audit.compare.pairing import Design
from explain_audit.results.places import Pair
from explain_audit.results.result import ResultData
from explain_audit.stats.gap import defined_rows
from explain_audit.stats.paired import run_starts
from explain_audit.stats.sampling import generator, random_ranks


def question_pairs(result: ResultData, name: str, count: int) -> list[Pair]:
    """Drawn in turn from those with no yes, one and two, so that a rare answer is checked too."""
    answers, sides = result.scores[name].to_numpy(), [np.zeros((0, 2), dtype=int)]
    for contrast in Design(result.scores, result.plan).same_decision(result.scores):
        rows = defined_rows(contrast.rows, answers)[0]
        sides.append(rows.position[run_starts(rows.cell)].reshape(-1, 2)[:, ::-1])
    pairs, rng = np.concatenate(sides), generator(result.plan.seed, f"review {name}")
    turn = random_ranks(answers[pairs].sum(axis=1), rng)
    drawn = rng.permutation(np.argsort(turn, kind="stable")[:count])  # the order tells no answer
    return [(group, reference) for group, reference in pairs[drawn].tolist()]
