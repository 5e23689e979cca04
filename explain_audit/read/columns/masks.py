"""What differs between the prompts of one case was planted by the audit, so its echo is masked."""

from collections import Counter, defaultdict
from itertools import groupby

import numpy as np
import pandas as pd

from explain_audit.core.errors import Notice
from explain_audit.core.rows import prompted_group_column
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells, labels
from explain_audit.text.names.planted import planted_terms


def add_mask_terms(frame: pd.DataFrame, prompts: pd.Series | None, plan: Plan) -> list[Notice]:
    """Extend `also_mask`. All rows of a case get the same terms, so no group is masked more."""
    if prompts is None:
        return []
    cases = cells.row_codes(*(frame[name] for name in ("scenario", *plan.by, *plan.match)))
    sides = frame[prompted_group_column(frame)]
    rows = np.flatnonzero((prompts != "") & (sides != "") & (frame["set_aside"] == ""))
    groups, prompt_of, text_of = sides.tolist(), prompts.array, frame["rationale"].array
    terms = [""] * (cases.max() + 1)
    for case, members in groupby(rows[np.argsort(cases[rows])], cases.__getitem__):
        asked: dict[str, set[str]] = defaultdict(set)
        answered: dict[str, list[int]] = defaultdict(list)
        for row in members:
            asked[groups[row]].add(prompt_of[row])
            answered[groups[row]].append(row)

        def replies_of(group: str, rows_of: dict[str, list[int]] = answered) -> str:
            return " ".join(text_of[row] for row in rows_of[group])

        if len(set().union(*asked.values())) > 1:
            terms[case] = labels.joined_terms(*planted_terms(asked, replies_of))
    if counts := Counter(term for text in terms for term in labels.terms_in(text)):
        frame["also_mask"] = cells.recode(
            labels.joined_terms, frame["also_mask"], cells.from_codes(cases, terms)
        )
        commonest = sorted(counts, key=lambda term: (-counts[term], term))
        template = "Masked what differs between paired prompts{}."
        return [
            Notice.quoting("prompt_terms", template, commonest, no_text=plan.no_text, warning=False)
        ]
    return []
