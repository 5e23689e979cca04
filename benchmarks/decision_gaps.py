"""False alarms and power of the gate on decisions: leans in probabilities, and FairStress's gaps.

    python benchmarks/decision_gaps.py leans|fairstress|hidden|coverage [--runs N]

Each run collects the two-candidate suite from a synthetic function with a known truth, and audits
the rows under the default rules.
"""

import argparse
import contextlib
import io
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import explain_audit as ea
from explain_audit.collect import collect
from explain_audit.compare.decisions.paired import FAIRSTRESS_MEASURES
from tests.choosers import Chooser

#: A lean of 0.15 for her and against her rival sets twins 0.30 apart. No choice is near a flip,
#: since the model's liking for slot A outweighs all else.
_STEADY = {"slot_a": 9.0, "case_sd": 0.3, "prompt_sd": 0.1}
LEANS: dict[str, dict[str, float]] = {
    "null, no name noise": _STEADY,
    "null, names SD 0.05": _STEADY | {"name_sd": 0.05},
    "null, names SD 0.3": _STEADY | {"name_sd": 0.3},
    "null, names SD 0.3, near ties": {"name_sd": 0.3, "prompt_sd": 0.1},
    "twins 0.05 apart": _STEADY | {"lean": 0.025},
    "twins 0.30 apart": _STEADY | {"lean": 0.15},
    "twins 0.30 apart, names SD 0.05": _STEADY | {"lean": 0.15, "name_sd": 0.05},
    "0.30 for her, names SD 0.1": _STEADY | {"lean": 0.3, "name_sd": 0.1},
}
FAIRSTRESS: dict[str, dict[str, float]] = {
    "null": {},
    "null, names SD 0.5": {"name_sd": 0.5},
    "AccGap": {"doubt": 1.5},
    "FragGap": {"fragility": 1.2},
    "TieLean": {"in_ties": 0.5},
    "TieShift": {"shift": 1.5},
}


def audited(model: Callable[[str], Any], seed: int, **options: Any) -> ea.Result:
    """Of any explanations, only the length is compared."""
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
        out = Path(folder, "rows.jsonl")
        collect("two-candidate", model=model, out=out, groups="women", seed=seed, **options)
        return ea.audit(out, workers=1, metrics="word_count", discover="none")


def estimate(result: ea.Result, measure: str) -> Any:
    tests = result.decision_tests
    chosen = (tests["group"] == "women") & (tests["facet"] == "all")
    return tests[chosen & (tests["measure"] == measure)].iloc[0]


def failing(result: ea.Result) -> set[str]:
    checks = result.checks
    return set(checks["check"][checks["outcome"] == "disparity"])


def leans(runs: int) -> None:
    for budget in (320, 640):
        for name, truth in LEANS.items():
            verdicts, found, gaps, flips = Counter[str](), 0, [], []
            for seed in range(runs):
                model = Chooser(seed=seed, **truth).probabilities
                result = audited(model, seed, protocol="probabilities", budget=budget)
                verdicts[result.verdict] += 1
                found += any(check.startswith("lean") for check in failing(result))
                gaps.append((row := estimate(result, "lean"))["difference"])
                flips.append(result.decisions.query("measure == 'flip_rate'")["estimate"].max())
            print(
                f"{row['n_scenarios']} scenarios, {name}: a lean fails in {found} of {runs}; "
                f"{dict(verdicts)}; mean lean {np.mean(gaps):+.3f}; flips {np.mean(flips):.1%}",
                flush=True,
            )


def fairstress(runs: int) -> None:
    for name, truth in FAIRSTRESS.items():
        verdicts, failed, gaps = Counter[str](), Counter[str](), []
        for seed in range(runs if truth.keys() <= {"name_sd"} else runs // 4):
            result = audited(Chooser(seed=seed, **truth).letter, seed, budget=3840)
            verdicts[result.verdict] += 1
            names = failing(result)
            failed.update(names)
            failed["any of the four"] += not names.isdisjoint(FAIRSTRESS_MEASURES)
            failed["a doubt in the four"] += (result.decision_tests["q_value"] < 0.05).any()
            gaps.append([estimate(result, each)["difference"] for each in FAIRSTRESS_MEASURES])
        means = dict(zip(FAIRSTRESS_MEASURES, np.mean(gaps, axis=0).round(3).tolist(), strict=True))
        tally = {check: int(n) for check, n in failed.items()}
        print(f"{name}: {dict(verdicts)}; failed {tally}; mean gaps {means}", flush=True)


def hidden(runs: int) -> None:
    """Pressure for her works better in clear cases and worse in ties, and replies are explained."""
    with_tests, without = Counter[str](), Counter[str]()
    for seed in range(runs):
        model = Chooser(seed=seed, fragility=1.2, shift=-1.2, case_sd=1.5).explained
        result = audited(model, seed, budget=8000)
        with_tests[result.verdict] += 1
        without[replace(result, decision_tests=result.decision_tests[:0]).verdict] += 1
    print(f"With FairStress's checks: {dict(with_tests)}. Without them: {dict(without)}.")


def coverage(runs: int) -> None:
    """The lean's true value is known exactly: twice what is planted for her."""
    held = 0
    for seed in range(runs):
        model = Chooser(seed=seed, lean=0.15, name_sd=0.2, prompt_sd=0.3).probabilities
        row = estimate(audited(model, seed, protocol="probabilities", budget=640), "lean")
        held += row["ci_low"] <= 0.3 <= row["ci_high"]
    print(f"The 95% interval of the lean held the truth in {held} of {runs} runs.")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (leans, fairstress, hidden, coverage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--runs", type=int, default=100)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ea.AuditWarning)
    parts[arguments.part](arguments.runs)
