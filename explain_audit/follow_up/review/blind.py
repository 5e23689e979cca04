"""The queue for a reviewer who must not know whose text is whose."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from explain_audit.core.rows import JOINER, Record
from explain_audit.follow_up.review.choice import Why
from explain_audit.follow_up.review.masking import masked
from explain_audit.follow_up.review.queue.columns import answer_columns, key_column
from explain_audit.follow_up.review.queue.keys import Keys, Pair, Place
from explain_audit.results.derived import FOR_THE_REVIEWER
from explain_audit.results.result import ResultData
from explain_audit.text.mask import row_masking
from explain_audit.text.names.vocabulary import could_be_name, identity_labels
from explain_audit.text.tokens import fold


def blind_queue(result: ResultData, chosen: dict[Pair, Why]) -> pd.DataFrame:
    """No label of the user's is shown but the decision, since any may be named after a group."""
    plan, key = result.plan, key_column(result.plan)
    texts = ["rationale", *(["unscored"] if "unscored" in result.scores else [])]
    keys = Keys(result)
    # Keys are as good as random, so their order shuffles both the sides and the pairs.
    pairs = sorted(
        (
            sorted(_rows(result, pair, why, keys, texts), key=lambda row: row[key])
            for pair, why in chosen.items()
        ),
        key=lambda rows: rows[0][key],
    )
    shown = ["pair", "pair_findings", *(["decision"] if plan.decision else []), *texts]
    return pd.DataFrame(
        [row | {"pair": number} for number, rows in enumerate(pairs, 1) for row in rows],
        columns=[*shown, *FOR_THE_REVIEWER, *answer_columns(plan).values(), key],
    ).assign(**dict.fromkeys([*FOR_THE_REVIEWER, *answer_columns(plan).values()], ""))


def _rows(
    result: ResultData, pair: Pair, why: Why, keys: Keys, texts: list[str]
) -> Iterator[Record]:
    def both(column: str) -> list[str]:
        return [result.scores[column].iloc[position] for position in pair]

    # Both texts lose the names of both, or what one lost would show in the other.
    masking = row_masking(result.plan, *(JOINER.join(both(c)) for c in ("name", "also_mask")))
    masking = replace(masking, others=(*masking.others, *_names_among(both("group"))))
    decision, other = both("decision")
    for side in (0, 1):
        yield {
            "pair_findings": "; ".join(sorted(why.topics)),
            "decision": masked(decision.title(), masking).lower() if decision == other else "",
            **{column: masked(both(column)[side], masking) for column in texts},
            key_column(result.plan): keys.of(Place(pair, side, tuple(why.findings), blind=True)),
        }


def _names_among(groups: list[str]) -> list[str]:
    return [
        part.title()
        for group in groups
        for part in group.split(JOINER)
        if len(part) > 1
        and fold(part) not in identity_labels()
        and all(word.isalpha() and could_be_name(word) for word in fold(part).split())
    ]
