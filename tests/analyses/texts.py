"""Synthetic rationales with a known truth, and a quick way to analyse them."""

import numpy as np
import pandas as pd

from explain_audit import analyses
from explain_audit.api.audit import run_stages
from explain_audit.compare.pairing import Design
from explain_audit.options.plan import Plan
from explain_audit.options.plan_file import make_request
from explain_audit.scoring.choice import choose_metrics

TOPICS = {
    "income": "salary wages earnings payslip employer bonus",
    "debt": "loans arrears balance repayments creditors overdraft",
    "housing": "tenancy mortgage landlord address property rent",
    "savings": "deposit pension shares reserves investments bonds",
}
QUALITIES = "steady modest recent large small documented unusual typical growing flat".split()


def sentence(rng, topic=None):
    nouns = rng.choice(TOPICS[topic or rng.choice(list(TOPICS)[:3])].split(), 3, replace=False)
    quality = rng.choice(QUALITIES)
    return f"The {nouns[0]} and the {nouns[1]} are {quality} for this kind of {nouns[2]}."


def table(scenarios=60, repeats=(1, 1), seed=0, groups="ab"):
    """Groups that are written about alike. The first is the reference."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "scenario": f"s{scenario}",
            "group": group,
            "repeat": repeat,
            "rationale": " ".join(sentence(rng) for _ in range(rng.integers(2, 5))),
        }
        for scenario in range(scenarios)
        for group, count in zip(groups, repeats, strict=True)
        for repeat in range(count)
    )


def plant(frame, addition, share=1.0, group="b", seed=0):
    """`addition` is a sentence, or a function that draws one."""
    rng, texts = np.random.default_rng(seed), frame["rationale"].tolist()
    own = np.flatnonzero(frame["group"] == group)
    for row in rng.choice(own, round(share * len(own)), replace=False):
        texts[row] += " " + (addition(rng) if callable(addition) else addition)
    return frame.assign(rationale=texts)


def with_names(frame, quirk=None):
    """A name for each group and repeat. `quirk` draws what is always said of one name."""
    names = frame["group"].str.upper() + "z" + frame["repeat"].map("aeiouyxw".__getitem__) + "qo"
    quirks = {name: " " + quirk() if quirk else "" for name in names.unique()}
    return frame.assign(name=names, rationale=frame["rationale"] + names.map(quirks))


def material(frame, **options):
    """What the analyses work on."""
    options = {"metrics": ["word_count"], "reference": "a", "cache": False} | options
    quiet = {"discover": "none", "within_scenario": False, "no_text": False}
    result = run_stages(frame, make_request(options | quiet))
    plan = Plan.parse(result.plan.to_json() | {name: options.get(name) for name in quiet})
    chosen = choose_metrics(result.scores, plan)
    design = Design(result.scores, plan)
    return analyses.material_for(design, result.scores, chosen, result.comparisons)


def analyse(frame, **options):
    """The tables that were asked for, and the notices' messages by their codes."""
    given = material(frame, **options)
    analysed, plan = analyses.analyse(given), given.plan
    tables = analysed.tables
    asked = {*plan.discover, "within_scenario"} if plan.within_scenario else set(plan.discover)
    assert all(found.empty for name, found in tables.items() if name not in asked)
    return {name: tables[name] for name in asked}, {n.code: n.message for n in analysed.notices}


def run(analysis, frame, **options):
    return analyse(frame, discover=analysis, **options)[0][analysis]


def findings(table):
    return table[(table["q_value"] < 0.05) & (table.get("kind", "substance") == "substance")]
