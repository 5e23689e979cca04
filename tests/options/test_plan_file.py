"""The plan file: what it fixes, and how a faulty one is explained."""

import pytest

import explain_audit as ea
from tests.tables import table


@pytest.fixture(autouse=True)
def beside_some_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().to_csv("rows.csv", index=False)


PLAN = """
metrics = ["word_count"]
[columns]
reference = "b"
[margins]
word_count = 20
[lexicons]
mine = "mine.txt"
[system]
name = "Loans"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_file_fixes_the_options(tmp_path, encoding):
    (tmp_path / "plans").mkdir()
    (tmp_path / "plans" / "mine.txt").write_text("word")
    (tmp_path / "plans" / "audit.toml").write_text(PLAN, encoding=encoding)
    result = ea.audit("rows.csv", plan="plans/audit.toml")
    assert result.comparisons["metric"].tolist() == ["word_count", "mine"]
    assert result.comparisons[["reference", "margin"]].iloc[0].tolist() == ["b", 20]
    assert len(result.provenance["plan_file"]["sha256"]) == 64
    assert result.provenance["system"] == {"name": "Loans"}

    with pytest.warns(ea.AuditWarning, match="'margins' got another value"):
        ea.audit("rows.csv", plan="plans/audit.toml", margins={"word_count": 50})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alpa = 0.1", "Did you mean 'alpha'"),
        ("alpha = ", "not valid TOML.*line 1|not valid TOML.*end of document"),
        ("[margins]\nword_count = -1", "for 'word_count', expected a number above 0"),
        ("seed = 1\n[testing]\nseed = 2", "set twice"),
        ("format_version = 2", "Upgrade"),
    ],
)
def test_a_bad_plan_is_explained(tmp_path, text, message):
    (tmp_path / "audit.toml").write_text(text)
    with pytest.raises(ea.InputError, match=f"audit.toml.*({message})"):
        ea.audit("rows.csv", plan="audit.toml")
