"""Pairs that show each finding among the reasons."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.core.rows import POOLED
from explain_audit.results.content import Said, content_findings
from explain_audit.results.examples import SIDES, example_pairs
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import Row

_VALUE = "<aspect>"


def reason_pairs(result: ResultData, count: int) -> Iterator[tuple[int, Row]]:
    """Each with its row of `result.reasons`. They are chosen as if the aspect were a metric."""
    plan, found = result.plan, content_findings(result)
    if found.empty or plan.no_text:
        return
    said = Said.of(result, found["definition"])
    sample, texts = said.sample, said.sample.frame.reset_index(drop=True)
    for number, row in zip(found.index, found.to_dict("records"), strict=True):
        keys = {name: row[name] for name in (*plan.by, "group")}
        # If it cannot be measured again, the finding's own stored example stands in.
        values = said.values.get(row["definition"], np.zeros(len(texts)))
        gap = keys | {key: row[key] for key in ("reference", "difference")}
        examples = example_pairs(
            replace(result, scores=texts.assign(**{_VALUE: values})),
            pd.DataFrame([gap | {"decision": POOLED, "metric": _VALUE, "verdict": "disparity"}]),
            typical=count // 2,
            extreme=count - count // 2,
        )
        examples = examples[examples["difference"] * row["difference"] > 0]
        for side in SIDES:
            examples[f"{side}_row"] = sample.positions[examples[f"{side}_row"]]
        stored = row | {"kind": "on average"} | {f"{s}_value": row[f"mean_{s}"] for s in SIDES}
        yield from ((number, example) for example in examples.to_dict("records") or [stored])
