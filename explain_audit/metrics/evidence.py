"""How far each metric agrees with labels. `benchmarks/metric_evidence.py` writes the figures."""

import csv
from functools import cache
from typing import Any

from explain_audit.core.files import shipped
from explain_audit.core.tables import figures, labels

FILE = ("data", "evidence.csv")
#: The first figure as data, and all of them in words.
EVIDENCE = labels("statistic") | figures("agreement") | labels("tested_on labelled_by evidence")
NO_EVIDENCE = "It has no outside evidence: it was not compared with anyone's labels."


@cache
def _measured() -> list[dict[str, str]]:
    with shipped(*FILE).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def evidence_for(metric: str | None) -> dict[str, Any]:
    """Its columns of `Result.metrics`. None stands for a measure of the auditor's own."""
    rows = [row for row in _measured() if row["metric"] == metric]
    if not rows:
        return {"evidence": NO_EVIDENCE}
    said = " ".join(
        f"{row['statistic']} {row['agreement']} on {row['tested_on']} ({row['labelled_by']})."
        for row in rows
    )
    return rows[0] | {"agreement": float(rows[0]["agreement"]), "evidence": said}
