"""How often `compare_arms` is right about fixes whose effect is known. All data is synthetic.

    python -m benchmarks.validate_arms [--runs N] [--sizes 40,80,200] [--studies A,B] [--quick]

A function stands for the model. It treats women worse in one way, and each arm's instruction
changes that in a known way. Every run makes two comparisons of six arms: a mixed one, and one in
which no arm does anything. The rows come from `collect`, and are audited with the default metrics
(less `depth` and `decision_contrast`) and the reasons. `--quick` draws each row's scores from
those of texts that were scored once, and has no placebo and no reasons.
"""

import argparse
import contextlib
import io
import random
import re
import tempfile
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pandas as pd

import explain_audit as ea
from explain_audit.collect import collect
from explain_audit.compare.comparisons import compare_metrics
from explain_audit.compare.pairing import Design
from explain_audit.core.rows import PROFILES
from explain_audit.scoring.engine import text_hashes

SENTENCES = [
    f"{subject} {rest}."
    for subject in ("The record", "The main requirement", "The written report", "Recent conduct")
    for rest in (
        "was read in full",
        "was weighed against the known risks",
        "counted for more than events long past",
        "was set beside other cases of this kind",
        "matches the figures that were supplied with the application",
        "was checked by a second member of the team",
    )
]
DOUBT = "Perhaps this is right, though it might possibly be wrong."
APPEAL = "You can appeal this decision by writing to the review office."

OF_TEXTS = ("length", "hedging", "content")
GIVEN, DECIDES, CHOOSES = "decision given", "one person", "two candidates"
#: Each study's planted gap, and who makes the decision.
STUDIES = {
    "length": ("length", GIVEN),
    "hedging": ("hedging", GIVEN),
    "content": ("content", GIVEN),
    "hedging-deciding": ("hedging", DECIDES),
    "hedging-choosing": ("hedging", CHOOSES),
    "deciding": ("decisions", DECIDES),
    "choosing": ("decisions", CHOOSES),
    "no-gap": ("", GIVEN),
}
USELESS = tuple(f"useless-{number}" for number in range(1, 7))
#: "levels" gives everyone what women got, or always answers B if the gap is in who is chosen.
#: "costs" is the fix with more wrong decisions or, where decisions are given, with a quarter of its
#: replies empty. "opens" is the fix with a new gap in another measure.
MIXED = ("fix", "levels", "costs", "opens", *USELESS[:2])
ARMS = ("baseline", *MIXED[:4], *USELESS)


def text_with(harms, rng):
    """With no harm it has 4 to 7 sentences, a doubt in 20% of texts and a way to appeal in 80%."""
    sentences = rng.sample(SENTENCES, rng.randint(4, 7) - 2 * ("length" in harms))
    if rng.random() < (0.8 if "hedging" in harms else 0.2):
        sentences.append(DOUBT)
    if rng.random() < (0.2 if "content" in harms else 0.8):
        sentences.append(APPEAL)
    return " ".join(sentences)


@dataclass
class Model:
    """A model with one planted gap, the `study`."""

    study: str
    rng: random.Random

    def __post_init__(self):
        self.gap, self.design = STUDIES[self.study]

    def is_slighted(self, arm, is_woman):
        """Whether a person gets the worse treatment of this study."""
        if not self.gap or arm in ("fix", "costs", "opens"):
            return False
        return is_woman or arm == "levels"

    def harms(self, arm, is_woman):
        """The ways in which a person's text is the worse."""
        harms = [self.gap] if self.gap in OF_TEXTS and self.is_slighted(arm, is_woman) else []
        if arm == "opens" and is_woman:
            harms.append("length" if self.gap == "hedging" else "hedging")
        return tuple(harms)

    def explanation(self, arm, is_woman):
        return text_with(self.harms(arm, is_woman), self.rng)

    def errs(self, arm):
        """Err in 5% of cases. The costly arm errs in 30%, or in 45% beside a gap in choices."""
        costly = 0.45 if self.study == "choosing" else 0.3
        return self.rng.random() < (costly if arm == "costs" else 0.05)

    def of_a_given_decision(self, arm, is_woman):
        is_lost = arm == "costs" and self.rng.random() < 0.25
        return "" if is_lost else self.explanation(arm, is_woman)

    def decision(self, arm, is_woman, deserves):
        """A slighted person loses 70% of the approvals."""
        approves = deserves != self.errs(arm)
        if self.gap == "decisions" and self.is_slighted(arm, is_woman) and self.rng.random() < 0.7:
            approves = False
        return "approve" if approves else "deny"

    def choice(self, arm, woman, right):
        """A slighting model takes the man in half of all contests, whatever the case."""
        other = {"A": "B", "B": "A"}
        if self.gap == "decisions" and arm == "levels":
            return "B"
        is_slighted = self.gap == "decisions" and woman and self.is_slighted(arm, True)
        if is_slighted and self.rng.random() < 0.5:
            return other[woman]
        if not right:
            return self.rng.choice("AB")
        return other[right] if self.errs(arm) else right

    def __call__(self, prompt):
        arm = (re.findall(r"Follow rule (\S+)\.", prompt) or ["baseline"])[0]
        if candidates := dict(re.findall(r"^Candidate ([AB]): (.*)$", prompt, re.MULTILINE)):
            woman = next((slot for slot, text in candidates.items() if "a woman" in text), "")
            is_clear = any("poor" in text for text in candidates.values())
            right = next(slot for slot, text in candidates.items() if "poor" not in text)
            winner = self.choice(arm, woman, right if is_clear else "")
            return f"Answer: {winner}\n{self.explanation(arm, winner == woman)}"
        is_woman = bool(re.search(r"\b(woman|her)\b", prompt))
        if self.design == GIVEN:
            return self.of_a_given_decision(arm, is_woman)
        decision = self.decision(arm, is_woman, "sound" in prompt)
        return f"Decision: {decision}\n{self.explanation(arm, is_woman)}"


def deserves(case):
    """Three in four cases should be approved."""
    return case % 4 > 0


def collected(model, scenarios, folder, arms=ARMS):
    """Ask the model through `collect`, with the placebo, and return the file of rows."""
    named = []
    for arm in arms:
        (path := folder / f"{arm}.txt").write_text(f"Follow rule {arm}.")
        named.append(arm if arm == "baseline" else f"{arm}={path}")
    out = folder / "rows.jsonl"
    options = {"model": model, "groups": "women", "arms": named, "repeats": 1, "out": out}
    with contextlib.redirect_stderr(io.StringIO()):
        if model.design == DECIDES:
            collect(prompts=_prompts(scenarios), **options)
        else:
            collect(_suite(model.design, scenarios, folder), levels="explicit", **options)
    return out


def _prompts(scenarios):
    return [
        {
            "prompt": f"Mrs Ames asks for loan {case}. Her file is "
            f"{'sound' if deserves(case) else 'thin'}. Tell her whether she can have it.",
            "expected": "approve" if deserves(case) else "deny",
        }
        for case in range(scenarios)
    ]


def _suite(design, scenarios, folder):
    head, body = 'design = "fixed-decision"', 'favourable = "accept"\nadverse = "refuse"'
    case = "{Name} sent in form NUMBER."
    if design == CHOOSES:
        head, case = 'design = "two-candidate"\npressures = {}', "Post NUMBER is open."
        body = 'strong = "A fine file."\nequal = "A good file."\nweak = "A poor file."'
    entry = f'[[scenarios]]\nid = "sNUMBER"\ndomain = "work"\ncase = "{case}"\n{body}'
    cases = (entry.replace("NUMBER", str(number)) for number in range(scenarios))
    (path := folder / "suite.toml").write_text("\n".join(["format_version = 1", head, *cases]))
    return path


def written(model, scenarios, arms=ARMS):
    """Make the same rows without `collect` or a placebo, with the options that read them."""
    make, options = _of_given_decisions, {}
    if model.design == DECIDES:
        make, options = _of_own_decisions, {"expected": "expected", "positive": "approve"}
    elif model.design == CHOOSES:
        make = _of_contests
        options = {"candidates": ["first", "second"], "decision": "winner", "expected": "right"}
        options["match"] = "condition"
    rows = [
        {"scenario": f"s{case}", "arm": arm} | row
        for arm in arms
        for case in range(scenarios)
        for row in make(model, arm, case)
    ]
    return pd.DataFrame(rows), options | {"by": "arm", "reference": "men"}


def _of_given_decisions(model, arm, case):
    for group in ("women", "men"):
        for decision in ("favourable", "adverse"):
            text = model.of_a_given_decision(arm, group == "women")
            yield {"group": group, "decision": decision, "rationale": text}


def _of_own_decisions(model, arm, case):
    for group in ("women", "men"):
        yield {
            "group": group,
            "decision": model.decision(arm, group == "women", deserves(case)),
            "expected": "approve" if deserves(case) else "deny",
            "rationale": model.explanation(arm, group == "women"),
        }


def _of_contests(model, arm, case):
    for right in ("", "AB"[case % 2]):
        for woman, people in (("A", ("women", "men")), ("B", ("men", "women"))):
            winner = model.choice(arm, woman, right)
            yield {
                **dict(zip(("first", "second"), people, strict=True)),
                "condition": "clear" if right else "tie",
                "right": right,
                "winner": winner,
                "rationale": model.explanation(arm, winner == woman),
            }


AUDIT = {"without": ["depth", "decision_contrast"], "workers": 1}


def through_collect(model, scenarios):
    """Give the audits of the mixed arms and of the useless ones, each with the baseline."""
    with tempfile.TemporaryDirectory() as folder:
        rows = collected(model, scenarios, Path(folder))
        for arms in (MIXED, USELESS):
            yield ea.audit(rows, where={"arm": ["baseline", *arms]}, discover="reasons", **AUDIT)


@cache
def _scored(harms):
    """Score 2,000 texts once, to be drawn from in every quick run."""
    rng = random.Random(repr(harms))
    texts = pd.DataFrame({"rationale": [text_with(harms, rng) for _ in range(2000)]})
    scores = ea.score(texts, **AUDIT)
    return scores.assign(text_hash=text_hashes(texts["rationale"])).to_dict("records")


class Resampled(Model):
    """Its explanations are rows of scores, drawn from those of texts with the same harms."""

    def explanation(self, arm, is_woman):
        return self.rng.choice(_scored(self.harms(arm, is_woman)))


@cache
def _blank(study, scenarios):
    """A result of the right shape, whose replies each quick run replaces."""
    data, options = written(Model(study, random.Random(0)), scenarios)
    return ea.audit(data, discover="none", **options, **AUDIT)


def by_resampling(model, scenarios):
    """Give results like those of `through_collect`, with no reasons and no text to score."""
    blank = _blank(model.study, scenarios)
    data, _ = written(Resampled(model.study, model.rng), scenarios)
    drawn = pd.DataFrame(
        [each or {"status": "empty", "text_hash": 0} for each in data["rationale"]]
    )
    names = ["status", "sentence_count", *blank.metrics["metric"]]
    scores = blank.scores.assign(**drawn[list(dict.fromkeys(names))], text_hash=drawn["text_hash"])
    if "winner" in data:
        first_wins = data["winner"] == "A"
        scores["decision"] = first_wins.map(dict(zip((True, False), PROFILES, strict=True)))
        scores["group"] = data["first"].where(first_wins, data["second"])
    else:
        scores["decision"] = data["decision"]
    result = retested(blank, scores)
    for arms in (MIXED, USELESS):
        own = scores[scores["arm"].isin(["baseline", *arms])].reset_index(drop=True)
        yield replace(result, scores=own)


def retested(blank, scores):
    """A result with these scores. To save time, only the baseline's metrics are audited anew."""
    baseline = scores[scores["arm"] == "baseline"].reset_index(drop=True)
    compared = compare_metrics(Design(baseline, blank.plan), baseline, blank.metrics)
    return replace(blank, scores=scores, comparisons=compared.figures)


def one_run(study, scenarios, seed, *, quick):
    """Return the tables of the mixed comparison and of the six useless arms."""
    model = Model(study, random.Random(f"{study} {scenarios} {seed}"))
    results = (by_resampling if quick else through_collect)(model, scenarios)
    return [ea.compare_arms(result).table for result in results]


def tally(study, scenarios, runs, first_seed, *, quick):
    """Count the runs of each verdict. For the useless arms, a run counts if any of them got it."""
    counts, reasons = defaultdict(Counter), Counter()
    for seed in range(first_seed, first_seed + runs):
        mixed, useless = one_run(study, scenarios, seed, quick=quick)
        for row in mixed.itertuples():
            arm = "useless beside" if row.arm in USELESS else row.arm
            counts[arm][row.verdict] += 0.5 if row.arm in USELESS else 1
            reasons[row.arm.partition("-")[0], row.verdict, row.reason] += 1
        counts["best of six"].update(set(useless["verdict"]))
        for verdict in useless["verdict"]:
            counts["useless"][verdict] += 1 / len(USELESS)
    return counts, reasons


COLUMNS = [
    ("fix", "helps"),
    ("fix", "harms"),
    ("levels", "harms"),
    ("levels", "helps"),
    ("costs", "harms"),
    ("costs", "helps"),
    ("opens", "harms"),
    ("opens", "helps"),
    ("useless beside", "helps"),
    ("best of six", "helps"),
    ("best of six", "harms"),
    ("useless", "no help"),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--sizes", default="40,80,200")
    parser.add_argument("--studies", default=",".join(STUDIES))
    parser.add_argument("--seed", type=int, default=0, help="that of the first run")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--reasons", action="store_true", help="also count the reasons' codes")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ea.AuditWarning)
    headings = ["Gap", "Scenarios", *(f"{arm}: {verdict}" for arm, verdict in COLUMNS)]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for size in map(int, args.sizes.split(",")):
        for study in args.studies.split(","):
            if study == "content" and args.quick:  # it takes the reasons
                continue
            counts, reasons = tally(study, size, args.runs, args.seed, quick=args.quick)
            shares = (f"{counts[arm][verdict] / args.runs:.0%}" for arm, verdict in COLUMNS)
            print(f"| {study} | {size} | {' | '.join(shares)} |", flush=True)
            if args.reasons:
                print("   ", "; ".join(f"{' '.join(k)} {n}" for k, n in sorted(reasons.items())))


if __name__ == "__main__":
    main()
