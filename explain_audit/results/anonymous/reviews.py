"""The reviews of a result without text. A reviewer's note may quote the data, so none is kept."""

from dataclasses import replace

from explain_audit.results.result import ResultData
from explain_audit.results.review_log import Judgement, PairId, ReviewLog
from explain_audit.results.reviewed.identity import ids_of_findings

#: The id of a finding that the result no longer has.
_GONE = "gone"


def hidden_reviews(result: ResultData, hidden: ResultData) -> ReviewLog:
    """Tie the reviews of `result` to `hidden`, which has the same rows under other labels."""
    if not result.review_log.entries:
        return result.review_log
    new_ids = ids_of_findings(hidden)
    findings = {name: new_ids[each] for each, name in ids_of_findings(result).items()} | {"": ""}
    cases: dict[str, str] = {}

    def without_text(judgement: Judgement) -> Judgement:
        case = cases.setdefault(judgement.pair.case, str(len(cases)))
        return Judgement(
            reviewer=judgement.reviewer,
            pair=PairId(judgement.pair.texts, case),
            finding=findings.get(judgement.finding, _GONE),
            number=judgement.number,
            verdict=judgement.verdict,
            accepts=judgement.accepts,
            answers=judgement.answers,
        )

    return ReviewLog(
        tuple(
            replace(entry, judgements=tuple(map(without_text, entry.judgements)))
            for entry in result.review_log.entries
        )
    )
