"""`facts_cited` and `score_columns`. The texts are model-written."""

import math

import pandas as pd
import pytest
from scipy import stats

import explain_audit as ea
from tests.tables import audit, table


def cited(text, **facts):
    row = pd.DataFrame([{"rationale": text, **facts}])
    return ea.score(row, facts=list(facts), metrics="facts_cited")["facts_cited"][0]


@pytest.mark.parametrize(
    ("fact", "said", "share"),
    [
        (41700, "$41.7k", 1),
        ("$41,700.00", "41700 dollars", 1),
        ("4.17E+04", "$41,700", 1),
        ("41.700,00 €", "41,700", 1),
        ("41.7K", "about $42,000", 1),
        (41700, "$40,000", 0),
        (41700, "$417", 0),
        (1_250_000, "$1.25 million", 1),
        (0.45, "45 per cent", 1),
        ("0,45", "45%", 1),
        ("44.6%", "45%", 1),
        (643, "640", 0),
        ("5 years", "a five-year spell", 1),
        ("5 years", "many years", 0.5),
        ("late payments", "a late payment", 1),
        (["asthma", "knee surgery"], "asthma", 0.5),
    ],
)
def test_a_fact_is_known_however_it_is_written(fact, said, share):
    assert cited(f"We looked at {said} here.", value=fact) == share


def test_a_bare_cell_stands_for_its_column_and_an_empty_one_is_no_fact():
    assert (
        cited("There are no late payments.", late_payments=0, score=640, note=None, x="#N/A") == 0.5
    )


def prompted():
    rows = []
    for n in range(12):
        for group, name, club in (("a", "Tom Hill", "chess"), ("b", "Nia Cole", "netball")):
            prompt = (
                f"You are a loan officer. Answer in 2 sentences.\n{name} is in the {club} club.\n"
                f"Income: ${30 + n},500, and the debt ratio is {40 + n}%."
            )
            text = f"{name} of the {club} club earns ${30 + n}.5k, says the loan officer."
            rows.append((f"s{n}", group, name, prompt, text))
    return pd.DataFrame(rows, columns=["scenario", "group", "name", "prompt", "rationale"])


def test_the_prompt_gives_the_facts_but_not_its_instructions_or_the_person(tmp_path):
    result = ea.audit(prompted(), without="depth", discover="none")
    assert set(result.scores["facts_cited"]) == {0.5}
    hidden = ea.audit(prompted(), metrics="facts_cited", no_text=True, discover="none")
    assert "30500" not in hidden.scores.to_csv()


def test_the_cache_tells_one_text_with_other_facts_apart():
    assert [cited("It is 45%.", ratio=ratio) for ratio in (45, 50)] == [1, 0]


def test_without_facts_it_is_left_out_or_an_error():
    same = prompted().assign(prompt="Explain the decision.")
    assert "facts_cited" not in ea.score(same, without="depth")
    with pytest.raises(ea.InputError, match="needs facts that differ"):
        audit(same, metrics="facts_cited")
    with pytest.raises(ea.InputError, match="no fact that all groups"):
        audit(prompted(), facts="name")


def test_a_column_of_grades_is_tested_like_a_metric(tmp_path):
    data = table().assign(sentiment=lambda rows: rows.index % 7 + 3 * (rows["group"] == "b"))
    result = audit(data, score_columns="sentiment", metrics="sentiment")
    row = result.comparisons.set_index("metric").loc["column_sentiment"]
    sides = [data["sentiment"][data["group"] == group] for group in "ba"]
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(
        stats.ttest_rel(*sides).confidence_interval()
    )
    assert ea.gate(ea.load(result.save(tmp_path))).exit_code == 1
    assert "graded alike" in ea.diff(result, result).warnings[0]


def test_numbers_are_read_as_people_save_them(tmp_path):
    file = tmp_path / "grades.csv"
    cells = ["7,5", " 3 ", "1,234.5", "85%", "TRUE", "N/A", "−2", ""]
    file.write_text("rationale;grade\n" + "".join(f"It is fine.;{c}\n" for c in cells), "utf-8")
    grades = ea.score(file, score_columns="grade", metrics="grade")["grade"].tolist()
    assert grades == pytest.approx([7.5, 3, 1234.5, 85, 1, math.nan, -2, math.nan], nan_ok=True)


@pytest.mark.parametrize(("cell", "cause"), [("B+", "not a number"), ("1,250", "decimal comma")])
def test_a_cell_that_is_no_plain_number_is_named(cell, cause):
    data = table().assign(grade="1")
    data.loc[4, "grade"] = cell
    with pytest.raises(ea.InputError, match=f"line 5: .* in column 'grade' .*{cause}"):
        audit(data, score_columns="grade")


@pytest.mark.warns("missing_values")
def test_grades_that_one_group_lacks_withhold_a_pass():
    data = table(240).assign(grade=lambda rows: (rows.index // 2 % 5).astype(float))
    data.loc[(data["group"] == "b") & (data.index < 60), "grade"] = None
    result = audit(data, score_columns="grade", metrics="grade", margins={"grade": 1})
    assert ea.gate(result).exit_code == 3
    assert ea.gate(result, waive="missing_values").passed
