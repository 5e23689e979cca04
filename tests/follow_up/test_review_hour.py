"""The default queue is an hour's work, shared among the findings."""

import shlex

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from tests.analyses.test_reasons import loans
from tests.follow_up.queues import FORMATS, opened, read_reviews, saved
from tests.tables import audit, table

PADDING = " ".join(f"The form has {n} pages, and each of them was read." for n in range(2, 22))


@pytest.fixture(scope="module")
def many():
    """It has 66 findings: length in 11 groups of 6 models."""
    gaps = {f"g{n}": 12 if n % 4 else -12 for n in range(11)}
    models = (table(12, ("ref", *gaps), gaps=gaps, seed=n, model=f"m{n}") for n in range(6))
    return audit(pd.concat(models), reference="ref")


def contrasts(queue):
    own = queue[queue["group"] != "ref"]
    return set(zip(own["model"], own["group"], strict=True))


@pytest.mark.parametrize("ending", FORMATS)
def test_the_default_queue_has_sixty_pairs_at_most(many, tmp_path, ending):
    facts = ea.review(many, tmp_path / f"q.{ending}").attrs
    queue = opened(tmp_path / f"q.{ending}")
    assert (len(queue), facts["shown"], facts["left_out"]) == (120, 60, 6)
    assert len(contrasts(queue)) == 60
    assert (queue["model"].nunique(), queue["group"].nunique()) == (6, 12)


@pytest.mark.slow
def test_the_next_hour_has_what_the_first_left_out(many, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    many.save("my audit")
    assert main(["review", "my audit", "--out", "q.csv"]) == 0
    command = capsys.readouterr().out.partition("The next hour: ")[2].splitlines()[0]
    assert main(shlex.split(command)[1:]) == 0
    first, second = contrasts(opened("q.csv")), contrasts(opened("q-hour-2.csv"))
    assert (len(first | second), first & second) == (66, set())
    assert main(["review", "my audit", "--hour", "3"]) == 2
    assert len(ea.review(many, pairs=2)) == 66 * 2 * 2


@pytest.fixture(scope="module")
def long():
    rows = loans(0.6, 40, savings=False)
    padded = rows.assign(rationale=f"{PADDING} " + rows["rationale"] + f" {PADDING}")
    return audit(padded, reference="man", discover="reasons")


@pytest.mark.slow
def test_long_texts_get_fewer_pairs_and_substance_comes_first(long):
    queue = ea.review(long)
    assert queue["rationale"].str.split().str.len().sum() <= queue.attrs["words"] <= 12_000
    assert "review_passage" not in queue
    assert "Savings" in queue["look_for"][0]
    assert queue["look_for"].str.contains("can be accepted").sum() >= 6


def test_texts_are_cut_to_the_passage_if_that_makes_room(long, monkeypatch):
    monkeypatch.setattr("explain_audit.follow_up.review.budget.MOST_WORDS", 900)
    queue = ea.review(long)
    assert queue.attrs["left_out"] == 0
    own = queue[queue["look_for"].str.contains("Savings")]
    assert own["review_passage"].str.contains("Savings").tolist() == list(own["group"] == "man")
    assert own["review_passage"].str.contains("payment record").all()
    assert set(own["rationale"]) <= set(long.scores["rationale"])
    for passage, whole in zip(own["review_passage"], own["rationale"], strict=True):
        before, shown, rest = passage.split(" ... ")
        left_out = (int(each[1:].split()[0]) for each in (before, rest))
        assert sum(left_out) + len(shown.split()) == len(whole.split())
    assert ea.review(long, blind=True)["rationale"].str.len().max() < 600


def test_a_gap_between_two_other_groups_has_pairs(tmp_path):
    result = audit(
        table(60, "abc", gaps={"b": 1.3, "c": -1.3}), reference="a", margins={"word_count": 2}
    )
    assert "disparity" not in set(result.comparisons["verdict"])
    queue = ea.review(result).assign(reviewer_verdict="unsure")
    assert set(queue["group"]) == {"b", "c"}
    reviews = read_reviews(result, saved(queue, tmp_path / "ann.csv"))
    assert reviews.findings["source"].tolist() == ["between_groups"]
