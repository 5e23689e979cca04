"""Asking in batches until the verdict is settled, and correcting for the looks that this takes."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explain_audit as ea
from explain_audit.cli.main import main
from explain_audit.collect import collect
from explain_audit.options.looks import levels
from tests.collect import lending
from tests.collect.helpers import read_rows

#: With this margin, an even model passes as soon as it has the 200 pairs that a pass needs.
QUICK = {"metrics": "word_count", "margins": {"word_count": 5}, "discover": "none", "workers": 1}
even, unfair = lending.model(), lending.model(fewer_for_women=1)


@pytest.fixture
def settle(tmp_path, out):
    plan = tmp_path / "plan.toml"
    plan.write_text(
        'metrics = "word_count"\nmargins = {word_count = 5}\ndiscover = "none"\nworkers = 1'
    )
    usual = {"prompts": lending.prompts(400), "groups": "women", "placebo": False}
    return partial(collect, out=out, plan=plan, until_settled=True, **usual)


def test_the_levels_spend_what_they_should():
    """scipy's multivariate normal gives the chance of crossing any limit by another method."""
    sizes = np.array([100, 200, 300, 450])
    correlation = np.sqrt(np.minimum.outer(sizes, sizes) / np.maximum.outer(sizes, sizes))
    limits = stats.norm.isf(np.array(levels(tuple(sizes), 0.05)) / 2)
    inside = stats.multivariate_normal(cov=correlation, seed=0).cdf(limits, lower_limit=-limits)
    assert 1 - inside == pytest.approx(0.05 * (1 - 0.75**4), abs=2e-4)


@pytest.mark.parametrize("sizes", [range(100, 3100, 100), (100, 101, 102, 5000, 5001), (5, 10**6)])
def test_no_way_of_looking_spends_more_than_alpha(sizes):
    rng, sizes = np.random.default_rng(0), np.array(sizes)
    walks = (rng.normal(size=(100_000, len(sizes))) * np.sqrt(np.diff(sizes, prepend=0))).cumsum(1)
    z, level = walks / np.sqrt(sizes), np.array(levels(tuple(sizes), 0.05))
    assert (abs(z) > stats.norm.isf(level / 2)).any(axis=1).mean() < 0.052
    assert (z > stats.norm.isf(level)).any(axis=1).mean() < 0.052  # a gap at the margin passes


def test_a_planted_gap_fails_at_the_first_look_and_the_placebo_stops_with_it(settle):
    made = settle(model=unfair, placebo=True)
    assert (made.verdict, made.calls, made.calls_saved) == ("disparity", 400, 1200)


@pytest.mark.slow
def test_any_later_audit_corrects_for_the_looks(settle, out):
    made = settle(model=even)
    assert (made.verdict, made.calls) == ("pass", 400)
    csv = out.with_suffix(".csv")
    pd.read_json(out, lines=True).to_csv(csv, index=False)
    for data, options in [(out, {}), (csv, {"looks": 3}), (out, {"where": {"look": 1}})]:
        plan = ea.audit(data, **QUICK, **options).plan
        assert (plan.look_sizes, plan.alpha_now) == ((100, 200), levels((100, 200), 0.05)[-1])
    stored = ea.load(ea.audit(out, no_text=True, **QUICK).save(out.parent / "audit"))
    assert (stored.plan.look_sizes, stored.verdict) == ((100, 200), "pass")


def test_a_settled_group_is_dropped_while_another_goes_on(settle, out):
    prompts = [
        f"{{person}} has the file {number}. Explain why {{they}} was declined."
        for number in range(400)
    ]

    def model(prompt):
        return even(prompt).partition(". ")[2] if "Muslim" in prompt else even(prompt)

    made = settle(prompts=prompts, groups="Muslim people,Jewish people", model=model)
    calls = Counter(row["contrast"].split()[0] for row in read_rows(out))
    assert (made.verdict, calls["Muslim"], calls["Jewish"]) == ("disparity", 200, 400)


@pytest.mark.parametrize("killed_at", [1, 200, 333])
def test_a_kill_loses_and_repeats_nothing(settle, out, killed_at):
    answered, kills = [], [killed_at]

    def model(prompt):
        if [len(answered)] == kills:
            kills.clear()
            raise KeyboardInterrupt
        answered.append(prompt)
        return even(prompt)

    with pytest.raises(KeyboardInterrupt):
        settle(model=model)
    with out.open("ab") as file:
        file.write(b'{"id": "ea-torn')
    assert settle(model=model).verdict == "pass"
    assert Counter(row["look"] for row in read_rows(out)) == {1: 200, 2: 200}
    assert [row["prompt"] for row in read_rows(out)] == answered


def test_a_settled_collection_asks_nothing_more(settle, out):
    settle(model=unfair)
    before = out.read_bytes()
    assert settle(model=unfair).verdict == "disparity"
    assert out.read_bytes() == before


@pytest.mark.slow
def test_every_way_of_adding_rows_counts_as_a_look(settle, out):
    prompts, plain = lending.prompts(400), {"until_settled": False, "plan": None}
    settle(model=even, prompts=prompts[:40], **plain)
    assert settle(model=even, prompts=prompts[:120]).verdict == "open"
    assert settle(model=even, prompts=prompts[:150]).result.plan.look_sizes == (40, 120, 150)
    settle(model=even, **plain)
    assert ea.audit(out, **QUICK).plan.look_sizes == (40, 120, 150, 400)
    assert len({row["id"] for row in read_rows(out)}) == len(read_rows(out)) == 800


def wordy(prompt):
    return "The file supports this decision. " * (2 + len(prompt) % 3 + 2 * ("woman" in prompt))


def test_a_suite_is_settled_too(settle, out, capsys):
    command = "collect --suite fixed-decision --groups women --until-settled --backend python"
    files = ["--out", str(out), "--plan", str(settle.keywords["plan"])]
    assert main([*command.split(), "--model", f"{__name__}:wordy", *files]) == 0
    assert "rows.jsonl: 400 ok" in capsys.readouterr().out
    assert ea.load(out.parent / "rows-audit").verdict == "disparity"


def test_a_batch_cannot_be_settled(settle):
    with pytest.raises(ea.InputError, match="gets no replies"):
        settle(model="m", backend="openai-batch")


@pytest.mark.slow
@pytest.mark.parametrize(("model", "code"), [("unfair", 1), ("even", 0)])
def test_one_command_goes_from_prompts_to_a_verdict(tmp_path, monkeypatch, capsys, model, code):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lending, model, globals()[model], raising=False)
    lending.prompts(600).to_csv("prompts.csv", index=False)
    command = "collect --prompts prompts.csv --axis gender --until-settled --out rows.jsonl"
    function = ["--backend", "python", "--model", f"tests.collect.lending:{model}"]
    assert main([*command.split(), *function]) == 0
    assert ["Pass:", "Disparity:"][code] in capsys.readouterr().out
    assert main(["gate", "rows-audit"]) == code
    assert ea.audit("rows.jsonl").verdict == ["pass", "disparity"][code]
