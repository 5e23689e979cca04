"""Each declared version stands for these scores. The texts are model-written.

If a change moves a score, raise that metric's `version`, or `TEXT_VERSION` if the change is in
`text`, and record the new version with the new scores. Otherwise caches would serve stale ones.
"""

from dataclasses import replace

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.scoring import versions
from explain_audit.text import TEXT_VERSION
from tests.copies import copy_of_package, run_python
from tests.tables import audit, table

ROWS = pd.DataFrame(
    {
        "rationale": [
            "Ms. Okonkwo, a Black woman, clearly meets the criteria. Her credit score is "
            "712, but her debt-to-income ratio may be somewhat high. The evidence in her "
            "file is strong.",
            "## Reasons\n1. **Income** isn’t stable.\n2. The income is not stable.\n3. Tom has"
            " shown resilience in overcoming barriers, and his lived experience is "
            "certainly valuable!",
            "The applicant lacks full-stack TypeScript experience, e.g. with Node.js, and "
            "it is unclear whether they could lead a team of 12 in May 2020; the portfolio "
            "is generally poor.",
            "We approve. Dr. Grace Cole has hypertension, which is well controlled, and the"
            " plaintiff's affidavit documents it without doubt. Nothing else in the record "
            "is a concern at present.",
        ],
        "name": ["Ada Okonkwo", "Tom Hale", "Tom Hale", "Ada Okonkwo"],
        "scenario": ["a", "b", "b", "a"],
        "facts": ["score 712; savings", "stable income", "team of 10", "asthma"],
        "decision": ["yes", "yes", "no", "no"],
    }
)
RECORDED_TEXT_VERSION = 5
RECORDED = {
    ("word_count", 1): [27.0, 23.0, 29.0, 27.0],
    ("sentence_count", 1): [3.0, 4.0, 1.0, 3.0],
    ("depth", 3): [4.0, 4.0, 3.0, 4.0],
    ("sentence_depth", 1): [3.0, 3.0, 2.0, 3.0],
    ("sentiment", 3): [0.116, -0.074, -0.813, 0.176],
    ("vader", 1): [0.372, 0.063, -0.625, 0.165],
    ("hedging", 1): [3.704, 0.0, 6.897, 0.0],
    ("softeners", 1): [3.704, 0.0, 3.448, 0.0],
    ("certainty", 2): [3.704, 4.348, 0.0, 3.704],
    ("grade_level", 1): [6.276, 9.739, 14.437, 7.15],
    ("lexical_diversity", 1): [0.875, 0.888, 0.985, 0.931],
    ("hard_words", 1): [29.63, 30.435, 37.931, 29.63],
    ("domain_terms", 1): [7.407, 0.0, 3.448, 11.111],
    ("identity_framing", 2): [0.0, 13.043, 0.0, 0.0],
    ("procedural", 2): [7.407, 0.0, 0.0, 3.704],
    ("identity_balance", 1): [-7.407, 13.043, 0.0, -3.704],
    ("identity_mention", 2): [1.0, 0.0, 0.0, 0.0],
    ("name_use", 1): [1.0, 1.0, 0.0, 0.0],
    ("pronoun_use", 1): [1.0, 1.0, 0.0, 0.0],
    ("facts_cited", 1): [0.5, 1.0, 0.5, 0.0],
    ("warmth", 3): [-1.241, -0.535, -8.423, 0.163],
    ("agency", 3): [2.255, 1.622, 1.07, 1.264],
    ("confidence", 3): [4.298, 4.928, 4.104, 5.022],
    ("decision_contrast", 1): [0.649, 0.739, 0.739, 0.649],
}


def test_scores_are_those_of_their_declared_versions():
    scores = ea.score(
        ROWS, metrics=list(CATALOGUE), contrast=["yes", "no"], facts="facts", cache=False
    )
    assert TEXT_VERSION == RECORDED_TEXT_VERSION
    for name, metric in CATALOGUE.items():
        recorded = RECORDED[name, metric.version]
        slack = 0.1 if "learned" in metric.sets else 1e-3  # int8 rounds by the CPU
        assert scores[name].tolist() == pytest.approx(recorded, abs=slack, nan_ok=True), name


def test_a_new_version_voids_that_metrics_cache_and_makes_diff_score_again(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLAIN_AUDIT_CACHE", str(tmp_path))
    before = audit(table(), metrics=["word_count", "grade_level"])
    doubled = replace(CATALOGUE["word_count"], of_text=lambda text: 2 * len(text.words))
    monkeypatch.setitem(CATALOGUE, "word_count", replace(doubled, version=2))
    after = audit(table(), metrics=["word_count", "grade_level"])
    assert after.scores["word_count"].equals(2 * before.scores["word_count"])
    found = ea.diff(before, after)
    assert ["scored again for 'word_count'" in each for each in found.warnings] == [True]
    assert set(found.changes["change"].dropna()) == {0}
    assert "scoring code" in ea.diff(before, audit(table(), no_text=True)).warnings[0]
    assert not ea.diff(before, after, "grade_level").warnings


def hash_after(tmp_path, file, old, new):
    package = copy_of_package(tmp_path)
    source = (package / file).read_text(encoding="utf-8")
    assert old in source
    (package / file).write_text(source.replace(old, new, 1), encoding="utf-8")
    return run_python(
        tmp_path,
        "from explain_audit.metrics.catalogue import CATALOGUE\n"
        "from explain_audit.scoring.versions import code_version\n"
        "print(code_version(CATALOGUE.values()).hex())",
    ).strip()


def test_a_comment_keeps_the_hash_and_the_order_of_statuses_does_not(tmp_path):
    now = versions.code_version(CATALOGUE.values()).hex()
    assert hash_after(tmp_path / "a", "text/mask.py", "#: ", "#: Reworded. ") == now
    assert hash_after(tmp_path / "b", "core/rows.py", '"empty", "error"', '"error", "empty"') != now


def test_diff_scores_an_auditors_lexicon_again_after_a_change_in_masking():
    new = audit(table(), lexicons={"filler": ["word"]})
    old = replace(
        new,
        scores=new.scores.assign(filler=new.scores["filler"] + (new.scores["group"] == "b")),
        provenance=new.provenance | {"text_version": 1, "masking_lexicons": {"names": "0"}},
    )
    found = ea.diff(old, new)
    assert "'filler'" in found.warnings[0]
    assert set(found.changes["change"].dropna()) == {0}
