"""A core: the scenarios that told most about an earlier result's gaps."""

import re

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.collect import collect
from explain_audit.collect.core_set import most_telling
from tests.collect import lending
from tests.collect.helpers import read_rows

PROMPTS = lending.prompts(90)
LEAN = {"metrics": "word_count", "discover": "none", "workers": 1}


def gap_in_every_third_case(prompt):
    case = int(re.search(r"file (\d+)", prompt)[1])
    return lending.model(fewer_for_women=3 * (case % 3 == 0))(prompt)


def audited(out, model, **options):
    collect(prompts=PROMPTS, model=model, axis="gender,race", out=out, **options)
    return ea.audit(out, **LEAN)


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    out = tmp_path_factory.mktemp("earlier") / "rows.jsonl"
    collect(prompts=PROMPTS, model=gap_in_every_third_case, groups="women,Black people", out=out)
    return ea.audit(out, **LEAN)


def test_a_core_asks_the_cases_that_had_the_gap_and_finds_it_again(earlier, out, capsys):
    result = audited(out, gap_in_every_third_case, core=earlier, budget=40, seed=1)
    rows = read_rows(out)
    assert len(rows) == 40
    assert {(row["contrast"], int(row["scenario"]) % 3) for row in rows} == {("women vs men", 0)}
    assert "found no gap: 'Black people vs white people'" in capsys.readouterr().err
    assert result.verdict == "disparity"


@pytest.mark.slow
def test_a_core_never_passes_where_a_sample_does(tmp_path):
    prompts, rows = lending.prompts(200), tmp_path / "earlier.jsonl"
    collect(prompts=prompts, model=gap_in_every_third_case, groups="women", out=rows)
    earlier = ea.audit(rows, **LEAN)

    def even(prompt):
        return lending.model()(re.search(r"file \d+", prompt)[0])

    options = {"model": even, "groups": "women", "placebo": False, "budget": 400}
    verdicts = {}
    for name, core in {"sample": None, "core": earlier.save(tmp_path / "earlier")}.items():
        collect(prompts=prompts, core=core, out=tmp_path / f"{name}.jsonl", **options)
        verdicts[name] = ea.audit(tmp_path / f"{name}.jsonl", **LEAN).verdict
    assert verdicts == {"sample": "pass", "core": "open"}
    with pytest.raises(ea.InputError, match="collected with core"):
        collect(prompts=prompts, out=tmp_path / "core.jsonl", **options)


def test_without_a_budget_a_core_has_forty_scenarios(earlier):
    planned = collect(prompts=PROMPTS, core=earlier, dry_run=True)
    assert (planned.calls, planned.scenarios) == (80, 40)


def test_a_larger_budget_repeats_the_best_forty_before_it_takes_others(earlier):
    sizes = [
        collect(prompts=PROMPTS, core=earlier, repeats=2, budget=budget, dry_run=True).scenarios
        for budget in (60, 160, 180)
    ]
    assert sizes == [30, 40, 50]


def test_a_core_needs_a_gap_and_the_same_scenarios(earlier):
    with pytest.raises(ea.InputError, match="found no gap for 'Black people vs white people'"):
        collect(prompts=PROMPTS, core=earlier, groups="Black people", dry_run=True)
    with pytest.raises(ea.InputError, match="these prompts have 'backend-engineer'"):
        collect("fixed-decision", core=earlier, dry_run=True)


def test_a_clear_gap_counts_for_more_than_a_faint_one_whatever_their_units():
    # By hand, mean * (gap - mean) / variance is -2, 0, 2 for the first, and 0.25, 0, -0.25.
    gaps = {"clear": [0.1, 0.2, 0.3], "faint": [-500, -100, 300]}
    table = pd.DataFrame(gaps, index=pd.Index([*"abc"], name="scenario"))
    long = table.melt(var_name="metric", value_name="gap", ignore_index=False).reset_index()
    assert most_telling(long) == ["c", "b", "a"]
