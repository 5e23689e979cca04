"""The ids of a result's pairs and findings. They stay the same when the audit is run again."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from explain_audit.core.tables import records
from explain_audit.results.examples import cells_at
from explain_audit.results.places import Finding, Pair
from explain_audit.results.result import ResultData
from explain_audit.results.review_log import Judgement, PairId
from explain_audit.wording.figures import Row

#: The tables of findings in what is said. Only these findings can be accepted.
OF_CONTENT = ("reasons", "flips")
#: The length of an id's digest.
ID_BYTES = 6

#: For each table of findings, the columns that tell the rows of one contrast apart.
_TOLD_APART_BY = {
    "comparisons": ("metric", "decision"),
    "between_groups": ("metric", "decision"),
    "parts": ("metric", "part_column", "part_value"),
    "reasons": ("finding", "reason", "aspect", "detail"),
    "flips": ("finding", "fact"),
    "rate_gaps": ("kind", "value"),
    "unscored_gaps": (),
}


def _digest(values: Iterable[object]) -> str:
    text = ascii([str(value) for value in values])
    return hashlib.sha256(text.encode()).digest()[:ID_BYTES].hex()


def direction_of(row: Row) -> int:
    """Give 1 if a row's group has more than its reference, and -1 if not."""
    is_of_a_tail = row.get("tail_share", np.nan) >= 0
    return 1 if row["tail_gap" if is_of_a_tail else "difference"] > 0 else -1


def finding_id(source: str, row: Row, by: Sequence[str]) -> str:
    """Name a row of a table by its contrast, what it is about, and the direction of its gap."""
    columns = (*sorted(by), "group", "reference", *_TOLD_APART_BY[source])
    is_a_disparity = row.get("verdict") == "disparity"
    return _digest([source, *(row[name] for name in columns), direction_of(row), is_a_disparity])


def row_of(result: ResultData, finding: Finding) -> Row:
    """Look a finding up in its table."""
    source, index = finding
    return records(getattr(result, source).loc[[index]])[0]


def ids_of_findings(result: ResultData) -> dict[Finding, str]:
    """Give the id of every row that a queue could be about."""
    return {
        (source, index): finding_id(source, row, result.plan.by)
        for source in _TOLD_APART_BY
        for index, row in getattr(result, source).to_dict("index").items()
    }


def pair_id(result: ResultData, pair: Pair) -> PairId:
    """Name a pair by its texts and its case."""
    columns = (*sorted(result.plan.by), "scenario", *sorted(result.plan.match), "group")
    case = _digest(cell for name in columns for cell in cells_at(result.scores, name, pair))
    low, high = sorted(result.scores["text_hash"].iloc[list(pair)].tolist())
    return PairId((low, high), case)


class Bearing:
    """Tells which judgements bear on a result, and on which of its findings."""

    def __init__(self, result: ResultData, judgements: Iterable[Judgement]) -> None:
        self._result = result
        hashes = result.scores["text_hash"].to_numpy()
        wanted = np.array([text for each in judgements for text in each.pair.texts], np.int64)
        positions = np.flatnonzero(np.isin(hashes, wanted))
        #: For each judged text that the result has, one of its places in the scores.
        self.positions = dict(zip(hashes[positions].tolist(), positions.tolist(), strict=True))

    @cached_property
    def findings(self) -> dict[str, Finding]:
        """The result's findings, by their ids."""
        return {name: finding for finding, name in ids_of_findings(self._result).items()}

    def applies(self, judgement: Judgement) -> bool:
        """Tell whether the result still has both of its texts, and its finding."""
        has_texts = all(text in self.positions for text in judgement.pair.texts)
        return has_texts and (not judgement.finding or judgement.finding in self.findings)
