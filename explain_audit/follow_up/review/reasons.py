"""Pairs that show each finding among the reasons."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.analyses.common.corpus import read_corpus
from explain_audit.analyses.common.sample import draw_sample
from explain_audit.analyses.reasons.aspects import FIGURE, LIMIT, Aspects, find_aspects
from explain_audit.compare.pairing import Design
from explain_audit.core.rows import POOLED
from explain_audit.metrics.metric import SHARE
from explain_audit.results.examples import SIDES, example_pairs
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import Row

_VALUE = "<aspect>"


def reason_pairs(result: ResultData, count: int) -> Iterator[tuple[int, Row]]:
    """Each with its row of `result.reasons`. They are chosen as if the aspect were a metric."""
    plan = result.plan
    found = result.reasons[result.reasons["q_value"] < plan.alpha_now]
    if found.empty or plan.no_text:
        return
    sample = draw_sample(Design(result.scores, plan), result.scores)
    aspects, texts = find_aspects(read_corpus(sample)), sample.frame.reset_index(drop=True)
    for number, row in zip(found.index, found.to_dict("records"), strict=True):
        keys = {name: row[name] for name in (*plan.by, "group")}
        values = _values(aspects, row, (texts[list(keys)] == list(keys.values())).all(axis=1))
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


def _values(aspects: Aspects, row: Row, in_group: pd.Series) -> np.ndarray:
    """Of each text. A reason's own figures and its limits are told apart by the group's mean."""
    kind, detail = row["aspect"], row["detail"]
    if kind == FIGURE:
        kind, detail = (LIMIT, detail) if row["unit"] == SHARE else (FIGURE, row["unit"])
    alike = [
        i
        for i, each in enumerate(aspects.all)
        if (aspects.labels[each.reason], each.kind, each.detail) == (row["reason"], kind, detail)
    ]
    if not alike:  # the finding's own stored example then stands in
        return np.zeros(len(in_group))
    values = pd.DataFrame(aspects.values(np.array(alike)))
    apart = (values[in_group].mean() - row["mean_group"]).abs().fillna(np.inf)
    return values[apart.idxmin()].to_numpy()
