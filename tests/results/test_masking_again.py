"""Texts that do not come through a reader are masked with their case's terms too."""

from dataclasses import replace

import pandas as pd

import explain_audit as ea
from tests.tables import audit

NAMES = {"woman": "Emily Strong", "man": "Tom Hale"}
TEXT = "{} applied for {} pounds. Strong savings support the loan."


def test_score_masks_texts_alike_whose_names_are_given_apart():
    texts = [TEXT.format(name, 900) for name in NAMES.values()]
    scores = ea.score(texts, names=list(NAMES.values()), metrics="sentiment", workers=1)
    assert scores["sentiment"].nunique() == 1


def test_diff_masks_a_result_that_has_only_each_rows_own_terms_as_a_new_one():
    rows = [
        (f"s{n}", group, name, TEXT.format(name, n) + " It is so." * n)
        for n in range(12)
        for group, name in NAMES.items()
    ]
    data = pd.DataFrame(rows, columns=["scenario", "group", "name", "rationale"])
    new = audit(data, metrics="sentiment", reference="man", workers=1)
    old = replace(
        new,
        scores=new.scores.assign(also_mask=""),
        provenance=new.provenance | {"text_version": 4},
    )
    changes = ea.diff(old, new).changes.set_index("metric").loc["sentiment"]
    assert changes["old_difference"] == changes["new_difference"] == 0
    assert changes["old_mean_reference"] == changes["new_mean_reference"]
