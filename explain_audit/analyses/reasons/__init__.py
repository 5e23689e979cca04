"""What the explanations say, and whether one group is told other things.

`content` finds every feature of what is said, blind to the groups. `candidates` tests them,
`patterns` folds the gaps into findings, and `rows` makes the table.
"""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from explain_audit.analyses.common.analysis import Analysis, FoundReason, Output, side_note
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.stored import CONTENT_PACKAGES
from explain_audit.analyses.reasons import wording
from explain_audit.analyses.reasons.candidates import Compared, find_candidates, near_misses_for
from explain_audit.analyses.reasons.causes import MOST_TRIED, Causes, cause
from explain_audit.analyses.reasons.content import content_of
from explain_audit.analyses.reasons.features import LENGTH, SUBSTANCE
from explain_audit.analyses.reasons.leads import Lead
from explain_audit.analyses.reasons.patterns import Pattern, find_patterns
from explain_audit.analyses.reasons.rows import SCHEMA, code_of, q_values, row_of
from explain_audit.core.errors import Notice
from explain_audit.core.rows import JOINER, Record
from explain_audit.stats.thresholds import doubt_level


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """Give the findings first, then the gaps of wording and length, and then near misses."""
    alpha, meaning = material.plan.alpha_now, material.meaning
    # A gap that only a stricter alpha keeps from being a finding still stands in a pass's way.
    level = doubt_level(alpha)
    contrasts = [each for each in material.sample.in_scope() if each.rows.pairs]
    candidates, tests = find_candidates(content_of(meaning), contrasts, level)
    patterns = find_patterns(candidates, level)
    corrected = q_values(patterns)

    rows: dict[Lead, Record] = {}
    for pattern in patterns:
        leads = [lead for lead in pattern.leads.values() if corrected[lead] < level]
        leads.sort(key=corrected.__getitem__)
        code = code_of(leads) if leads and leads[0].own.kind == SUBSTANCE else ""
        rows |= {lead: row_of(lead, corrected[lead], alpha) | {"finding": code} for lead in leads}
    significant = [lead for lead in rows if corrected[lead] < alpha and lead.own.kind != LENGTH]
    causes = _explain_metrics(material, {lead: rows[lead] for lead in significant})
    for lead in _near_misses(patterns, list(rows), near_misses_for(len(contrasts))):
        rows[lead] = row_of(lead, corrected[lead], alpha)
    return Output(
        list(rows.values()),
        notices=[_reach(tests), *meaning.notices],
        packages=(*CONTENT_PACKAGES, *meaning.packages),
        causes=causes,
        reasons=[
            FoundReason(lead.own.compared.contrast.keys, rows[lead]["reason"], _sentences(lead))
            for lead in significant
        ],
    )


def _sentences(lead: Lead) -> list[int]:
    """List the sentences that a row rests on, those of the other side's words among them."""
    opposed = [each for each in lead.folded if lead.own.share_left(each.gap) < 0]
    in_prose = [each for each in (lead.own, *opposed) if each.feature.aspect.is_in_prose]
    return [number for each in in_prose for number in each.sentences.tolist()]


def _near_misses(patterns: Sequence[Pattern], shown: list[Lead], fewest: int) -> list[Lead]:
    """Pad each contrast to `fewest` rows."""
    rows = Counter(lead.own.compared for lead in shown)
    padding = []
    for lead in (lead for pattern in patterns for lead in pattern.leads.values()):
        if rows[lead.own.compared] < fewest and lead not in shown:
            rows[lead.own.compared] += 1
            padding.append(lead)
    return padding


def _explain_metrics(material: Material, rows: dict[Lead, Record]) -> dict[int, str]:
    """Fill in `explains`, and give a sentence for each comparison that a row accounts for."""
    causes: dict[Compared, Causes] = {}
    tried: Counter[Compared] = Counter()
    sentences: dict[int, str] = {}
    for lead, row in rows.items():
        compared = lead.own.compared
        tried[compared] += 1
        if tried[compared] == 1:
            causes[compared] = Causes(material, compared.contrast)
        if tried[compared] <= MOST_TRIED:
            explained = causes[compared].explained_by(lead)
            row["explains"] = JOINER.join(explained.values())
            sentences |= dict.fromkeys(explained, cause(lead))
    return sentences


def _reach(tests: int | None) -> Notice:
    """Say how much was searched, so that no finding is not read as no difference."""
    if tests is None:
        return side_note("reasons", "No recurring reason differs between any paired texts.")
    if tests:
        return side_note(
            "reasons", f"{tests:,} aspects of the reasons were tested, over all groups."
        )
    return side_note(
        "reasons",
        "No difference in the reasons could have been found: none varies in enough scenarios to "
        "be tested. That is no sign that they are alike.",
    )


def _of_substance(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["kind"] == SUBSTANCE]


ANALYSIS = Analysis(
    schema=SCHEMA,
    run=run,
    title="Reasons",
    explanation="What the explanations say, found without looking at the groups: claims in any "
    "wording, named concerns, topics, figures, the facts of the case and the fields of a "
    "structured reply. A gap must hold at equal lengths, and with synonyms counted as one.",
    meaning="the groups are given different reasons",
    quotes=True,
    is_gated=True,
    tested=_of_substance,
    show=wording.show,
    describe=wording.describe,
)
