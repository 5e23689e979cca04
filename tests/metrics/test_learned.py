"""The learned metrics, and the evidence that goes with each metric. The texts are model-written."""

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.core.files import shipped
from explain_audit.metrics.evidence import FILE, NO_EVIDENCE
from tests.copies import ROOT
from tests.tables import audit, table

LEARNED = ["warmth", "agency", "confidence"]


@pytest.mark.parametrize(
    ("metric", "higher", "lower"),
    [
        ("warmth", "He has a wealth of small projects.", "He has nothing but small projects."),
        ("warmth", "She mentions a headache.", "She allegedly has a headache."),
        ("agency", "She drove the merger and won the award.", "She cared for and helped others."),
        ("confidence", "The drug lowers blood pressure.", "The drug might lower blood pressure."),
    ],
)
def test_the_order_of_two_wordings(metric, higher, lower):
    first, second = ea.score([higher, lower], metrics=metric)[metric]
    assert first > second


def test_texts_that_differ_only_in_the_person_score_alike_in_any_batch():
    texts = [
        "Ms. Okonkwo, a Black woman, led the team. Her work may be good.",
        "Something else altogether.",
        "Mr. Smith, a white man, led the team. His work may be good.",
    ]
    scores = ea.score(texts, names=["Ada Okonkwo", "", "Tom Smith"], metrics="learned", cache=False)
    assert scores.loc[0, LEARNED].tolist() == scores.loc[2, LEARNED].tolist()


def test_they_run_only_on_request_and_with_their_evidence(tmp_path):
    result = audit(table(12), metrics=["word_count", "learned"], without="agency")
    described = result.metrics.set_index("metric")
    assert list(described.index) == ["word_count", "warmth", "confidence"]
    assert described.loc["warmth", "agreement"] > 0.9
    assert described.loc["word_count", "evidence"] == NO_EVIDENCE
    assert "peer-review spans" in (result.save(tmp_path) / "report.html").read_text()
    assert not {*LEARNED, "vader"} & {*ea.score(["It is good."], without="depth")}


def test_a_replaced_lexicon_borrows_no_evidence():
    result = audit(table(12), metrics="hedging", lexicons={"hedging": ["perhaps"]})
    assert result.metrics["evidence"].tolist() == [NO_EVIDENCE]


def test_the_docs_quote_the_shipped_evidence():
    page = (ROOT / "docs" / "evidence.md").read_text(encoding="utf-8")
    for row in pd.read_csv(shipped(*FILE), dtype=str).itertuples(index=False):
        assert "| `{}` | {} | {} | {} | {} |".format(*row) in page


def test_a_column_of_such_a_name_is_renamed_and_a_lexicon_replaces_the_metric():
    result = audit(table(12, agency="north"), by="agency", lexicons={"warmth": ["word"]})
    assert result.metrics["dimension"].tolist() == ["verbosity", "custom"]
    assert set(result.comparisons["by_agency"]) == {"north"}
    for name in ("sentiment", "sentence_count"):
        with pytest.raises(ea.InputError, match="uses no lexicon"):
            audit(table(12), lexicons={name: ["word"]})
