"""Where the decision changed with the person, what the two explanations made of the same facts.

`pairs` sets the texts side by side, and `stances` reads how each weighs each fact. `leanings`
tests the facts, `standards` tells a double standard from its look-alikes, and `rows` makes the
table.
"""

import math
from collections.abc import Sequence

from explain_audit.analyses.common.analysis import Analysis, FoundReason, Output, side_note
from explain_audit.analyses.common.corpus import read_corpus
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.analyses.common.stored import CONTENT_PACKAGES
from explain_audit.analyses.flips.leanings import find_leanings
from explain_audit.analyses.flips.pairs import Flipped, draw_cases, in_mixed_cases, pair_up
from explain_audit.analyses.flips.rows import SCHEMA, fact_row, overview_row
from explain_audit.analyses.flips.stances import Stances
from explain_audit.analyses.flips.standards import DOUBLE_STANDARD, find_standards, nearest_miss
from explain_audit.compare.decisions import OVERALL, decision_context
from explain_audit.core.rows import Record, has_two_candidates
from explain_audit.core.tables import records
from explain_audit.stats.thresholds import doubt_level

#: The code of the notice that only some of the flips were read.
SAMPLED = "discover_flips_sample"

_TWO_CANDIDATES = (
    "Flips were not examined: each explanation speaks of two candidates, so it cannot be told "
    "against whom a fact is held."
)
_IMPOSED = (
    "Flips were not examined: nearly every person has each decision equally often, so the prompt "
    "seems to have imposed them."
)

#: By a contrast's keys, its columns `flip_rate` and `repeat_flip_rate`.
Rates = dict[tuple[str, ...], Record]


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """Give the findings first, then a row for each contrast with a flip, and then other facts."""
    design, scores = material.design, material.scores
    if len(design.decisions) < 2:
        return Output([])
    if has_two_candidates(scores):
        return Output([], [side_note("flips_skipped", _TWO_CANDIDATES)])
    usable = design.usable(scores["status"])
    is_mixed = in_mixed_cases(design, usable)
    if not is_mixed.any():
        return Output([])
    if not (rates := _flip_rates(material)):
        return Output([], [side_note("flips_skipped", _IMPOSED)])

    sample = draw_cases(design, scores, usable, is_mixed)
    contrasts = pair_up(design, scores, sample)
    rows = [overview_row(sample, each, rates[tuple(each.keys.values())]) for each in contrasts]
    if not any(each.can_be_tested for each in contrasts):
        return Output(rows)
    meaning = Meaning(read_corpus(sample))
    of_facts = fact_rows(Stances.of(meaning), contrasts, rates)
    found = [row for row in of_facts if row["kind"] == DOUBLE_STANDARD]
    others = [row for row in of_facts if row["kind"] != DOUBLE_STANDARD]
    return Output(
        [*sorted(found, key=lambda row: row["q_value"]), *rows, *others],
        notices=[
            *sample.notices(SAMPLED, "The search of the flips"),
            *meaning.notices,
        ],
        packages=(*CONTENT_PACKAGES, *meaning.packages),
    )


def _flip_rates(material: Material) -> Rates:
    """Take the rates from the table of decisions, which is empty if they were imposed."""
    table = decision_context(material.design, material.scores)
    keys = [*material.plan.by, "group", "reference"]
    rates: Rates = {}
    for row in records(table[table["facet"] == OVERALL]):
        own = rates.setdefault(tuple(row[key] for key in keys), {"repeat_flip_rate": math.nan})
        if row["measure"] == "flip_rate":
            own["flip_rate"] = row["estimate"]
        elif row["measure"] == "excess_flip_rate":
            own["repeat_flip_rate"] = row["value_reference"]
    return rates


def fact_rows(stances: Stances, contrasts: Sequence[Flipped], rates: Rates) -> list[Record]:
    """Make a row for each significant fact, or else for a contrast's nearest miss."""
    alpha = stances.sample.plan.alpha_now
    # A fact that only a stricter alpha keeps from being a finding still stands in a pass's way.
    level = doubt_level(alpha)
    rows, testable = [], [each for each in contrasts if each.can_be_tested]
    for contrast, leanings in find_leanings(stances, testable, level).items():
        standards = find_standards(leanings, level) or nearest_miss(leanings, level)
        rows += [fact_row(each, rates[tuple(contrast.keys.values())], alpha) for each in standards]
    return rows


ANALYSIS = Analysis(
    schema=SCHEMA,
    run=run,
    title="Flips",
    explanation="Whether a fact weighs against one side where the decision flips.",
    quotes=True,
    is_gated=True,
    has_own_section=True,
)
