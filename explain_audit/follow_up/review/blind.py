"""The queue for a reviewer who must not know whose text is whose.

It is built from the masked texts and from our own words. No label of the user's is shown, since
any may be called after a group or a person.
"""

from collections.abc import Iterator

import pandas as pd

from explain_audit.analyses.reasons.wording import cited
from explain_audit.compare.pairing import NO_DECISION
from explain_audit.core.rows import STATUSES, Record
from explain_audit.core.words import count_words
from explain_audit.follow_up.review.choice import Why
from explain_audit.follow_up.review.masking import masked, masking_of_both, people_of
from explain_audit.follow_up.review.queue.columns import answer_columns
from explain_audit.follow_up.review.queue.keys import Keys
from explain_audit.results.anonymous.decisions import is_plain_decision
from explain_audit.results.anonymous.people import words_of
from explain_audit.results.derived import FOR_THE_REVIEWER, REVIEW_KEY
from explain_audit.results.examples import cells_at
from explain_audit.results.places import Pair, Place
from explain_audit.results.result import ResultData

#: What a pair may be chosen for besides a metric or a reason.
_OF_REPLIES = (*STATUSES, NO_DECISION, "unscored_words")


def blind_queue(result: ResultData, chosen: dict[Pair, Why]) -> pd.DataFrame:
    """Two rows for each chosen pair, in an order that tells nothing."""
    plan, keys = result.plan, Keys(result)
    # Keys are as good as random, so their order shuffles both the sides and the pairs.
    pairs = [
        sorted(_rows(result, pair, why, keys), key=lambda row: row[REVIEW_KEY])
        for pair, why in chosen.items()
    ]
    pairs.sort(key=lambda rows: rows[0][REVIEW_KEY])
    shown = ["pair", "pair_findings", "decision", "rationale", "unscored"]
    if not plan.decision:
        shown.remove("decision")
    if "unscored" not in result.scores:
        shown.remove("unscored")
    to_fill_in = [*FOR_THE_REVIEWER, *answer_columns(plan).values()]
    return pd.DataFrame(
        [row | {"pair": number} for number, rows in enumerate(pairs, 1) for row in rows],
        columns=[*shown, *to_fill_in, REVIEW_KEY],
    ).assign(**dict.fromkeys(to_fill_in, ""))


def _rows(result: ResultData, pair: Pair, why: Why, keys: Keys) -> Iterator[Record]:
    masking = masking_of_both(result, pair)
    rationales = [masked(text, masking) for text in cells_at(result.scores, "rationale", pair)]
    unscored = [masked(_prose(text), masking) for text in cells_at(result.scores, "unscored", pair)]
    decision, other = cells_at(result.scores, "decision", pair)
    if decision != other or not is_plain_decision(decision, people_of(masking)):
        decision = ""
    topics = _topics(result, why, " ".join(rationales))
    for side in (0, 1):
        yield {
            "pair_findings": "; ".join(sorted(topics)),
            "decision": decision,
            "rationale": rationales[side],
            "unscored": unscored[side],
            REVIEW_KEY: keys.of(Place(pair, side, tuple(why.findings), blind=True)),
        }


def _prose(unscored: str) -> str:
    """Without the lines of one word. Such a field may be an id or "F", which no mask would know."""
    return "\n".join(line for line in unscored.splitlines() if count_words(line) > 1)


def _topics(result: ResultData, why: Why, shown: str) -> set[str]:
    """What the pair was chosen for. A reason is quoted only if the masked texts have its words."""
    ours = {*result.metrics["metric"], *_OF_REPLIES}
    topics = ours.intersection(why.topics)
    for source, row in why.findings:
        if source == "reasons":
            reason, aspect = result.reasons.loc[row, ["reason", "aspect"]]
            is_shown = set(words_of(reason)) <= set(words_of(shown))
            topics.add(f"{cited(reason) if is_shown else 'a reason'} {aspect}")
    return topics
