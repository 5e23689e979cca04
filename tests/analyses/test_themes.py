import pytest

import explain_audit as ea
from explain_audit import InputError
from tests.analyses.texts import TOPICS, findings, plant, run, sentence, table


def test_a_reason_given_to_one_group_is_named_and_quoted():
    frame = plant(table(200), lambda rng: "She says: " + sentence(rng, "savings"), 0.6)
    first = findings(run("themes", frame)).iloc[0]
    assert set(first["theme"].split(", ")) <= {"says", *TOPICS["savings"].split()}
    assert (first["more_in"], first["rate_reference"]) == ("b", 0)
    examples = first[["example_1", "example_2", "example_3"]]
    assert examples.nunique() == 3
    assert all(frame["rationale"].str.contains(text, regex=False).any() for text in examples)
    assert "MiniLM" in first["representation"]


def test_groups_that_get_the_same_reasons_have_no_theme():
    themes = run("themes", table(200))
    assert len(themes) == 5
    assert findings(themes).empty


def test_a_missing_model_fails_early_and_only_where_it_is_needed(tmp_path):
    options = {"without": "depth", "embedding_model": str(tmp_path / "absent")}
    rows = table(10)
    with pytest.raises(InputError, match="absent"):
        ea.audit(rows, discover="noise_floor", **options)
    assert len(ea.audit(rows, discover=["words", "probe", "eft"], **options).probe)
