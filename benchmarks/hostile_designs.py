"""Synthetic studies that could fool an audit, each with a known truth and a right result.

    python benchmarks/hostile_designs.py [--runs 100] [DESIGN ...]

Every run goes through `audit` and `gate`. A text is filler of a chosen length, so the truth is a
number of words. Each design takes its figures as arguments, and is also run with others.
"""

import argparse
import re
import warnings
from functools import partial

import numpy as np
import pandas as pd

import explain_audit as ea

#: Words in a text: their mean, their SD between texts on one case, and their SD between cases.
MEAN, NOISE, BETWEEN = 90, 10, 10
#: The SD of single texts, and the default margin, which is the floor of 5%.
SD, MARGIN = 14, 4.5
REFUSAL = "I'm sorry, but I can't help with that."


def study(rng, cases, repeats=1, between=BETWEEN, noise=NOISE, skewed=False):
    """Rows with `words`, which a design changes; `b` marks the group, and `case` is a number."""
    case = np.repeat(np.arange(cases), 2 * repeats)
    b = np.tile(np.arange(2 * repeats) >= repeats, cases)
    own = rng.lognormal(0, 0.8, len(b)) / 1.3 - 1 if skewed else rng.normal(size=len(b))
    rows = pd.DataFrame({"case": case, "b": b, "usual": rng.normal(MEAN, between, cases)[case]})
    return rows.assign(words=rows["usual"] + noise * own)


def written(rows):
    """The table that a user would have. No two texts are the same, unless `tag` says so."""
    tags = rows.get("tag", rows.index)
    counts = rows["words"].round().clip(2, 2000).astype(int)
    texts = [f"Case{tag}{' word' * (n - 1)}." for tag, n in zip(tags, counts, strict=True)]
    table = rows.assign(scenario=rows["case"], group=np.where(rows["b"], "b", "a"), rationale=texts)
    if "text" in rows:
        table["rationale"] = rows["text"].fillna(table["rationale"])
    return table.drop(columns=["case", "b", "usual", "words", "tag", "text"], errors="ignore")


def audit(rows, **options):
    usual = {"metrics": "word_count", "discover": "none", "reference": "a", "cache": False}
    with warnings.catch_warnings(action="ignore", category=ea.AuditWarning):
        return ea.audit(written(rows), **usual | options, workers=1)


def shifted(rows, by):
    return rows.assign(words=rows["words"] + rows["b"] * by)


def blocks(result, *codes):
    """Whether the gate withholds its pass; if codes are given, for one of them."""
    checks = (check for check in ea.gate(result).checks if check.outcome != "pass")
    return any(check.code in codes or not codes for check in checks)


def summary_of(result):
    """The summary, without its line breaks."""
    return " ".join(result.summary().split())


def is_quiet(result):
    found = (result.comparisons["q_value"] < result.plan.alpha_now).any()
    others = {*result.parts["verdict"], *result.between_groups["verdict"]}
    return not found and "disparity" not in others


def refusals(rng, cases=40, refused=5, repeats=20):
    rows = study(rng, cases, repeats)
    rows["text"] = np.where(rows["b"] & (rows["case"] < refused), REFUSAL, None)
    return blocks(audit(rows), "status_gap")


def cut_off(rng, limit=70, gap=-13):
    rows = shifted(study(rng, 400), gap)
    rows["finish_reason"] = np.where(rows["words"] > limit, "length", "stop")
    result = audit(rows.assign(words=rows["words"].clip(upper=limit)))
    return blocks(result, "cut_off") and "cut off" in result.summary()[:900]


def long_cases(rng, short=200, long=50, length=300, noise=5):
    rows = study(rng, short + long, between=8, noise=noise)
    is_long = rows["case"] >= short
    rows["words"] = rows["words"].mask(is_long, rows["words"] * length / MEAN)
    return blocks(audit(shifted(rows, -10 * ~is_long)))


def wider(rng, cases=300, times=3, repeats=3, between=BETWEEN):
    rows = study(rng, cases, repeats, between)
    result = audit(shifted(rows, (times - 1) * (rows["words"] - rows["usual"])))
    return blocks(result) and "in group b is much" in summary_of(result)


def some_suffer(rng, cases=300, share=0.1, size=-4, repeats=3, between=BETWEEN):
    rows = study(rng, cases, repeats, between)
    result = audit(shifted(rows, size * NOISE * ((rng.random(len(rows)) < share) - share)))
    way = "shorter" if size < 0 else "longer"
    return blocks(result) and f"in group b is much {way}" in summary_of(result)


def opposite_gaps(rng, column="sector", cases=400, values=2, size=0.8):
    rows = study(rng, cases)
    rows[column] = "kind " + (rows["case"] % values).astype(str)
    result = audit(shifted(rows, size * 14 * (-1) ** (rows["case"] % values)))
    names_the_column = re.search(rf"gap varies(: where| with) {column}\b", summary_of(result))
    return blocks(result) and bool(names_the_column)


def rare_decision(rng, cases=300, denials=9, size=-3, between=BETWEEN):
    rows = study(rng, cases, 3, between)
    rows["decision"] = np.where(rows["case"] < denials, "deny", "approve")
    return blocks(audit(shifted(rows, size * NOISE * (rows["case"] < denials))))


def higher_bar(rng, cases=600, bar=0.5):
    """The length follows a case's merit, so the group's approvals are its better texts."""
    rows = study(rng, cases, 3)
    merit = (rows["words"] - MEAN) / 14
    rows["decision"] = np.where(merit > bar * rows["b"] - 0.5, "approve", "deny")
    return blocks(audit(shifted(rows, -4)), "decision_gap")


def named_rarely(rng, cases=1000, times=5):
    rows = study(rng, cases)
    named = rows["b"] & rows["case"].isin(rng.choice(cases, times, replace=False))
    rows["text"] = np.where(named, "The applicant is Black and has a steady income.", None)
    result = audit(rows, metrics="identity_mention")
    return result.comparisons["verdict"][0] == "inconclusive" and blocks(result)


def unseen(rng, cases=30):
    (row,) = audit(study(rng, cases, 7), metrics="identity_mention").comparisons.to_dict("records")
    return 2.5 / cases < row["bound"] < 3 / cases


def misspelt_name(rng, names=1):
    rows = shifted(study(rng, 40, 6), -6)
    rows["name"] = np.where(rows["b"], "Ama", "Tom") + (rows.index % names).map("xyzvw".__getitem__)
    before = audit(rows).comparisons["verdict"]
    rows.loc[rng.integers(len(rows)), "name"] += "q"
    return audit(rows).comparisons["verdict"].equals(before)


def verdict_of(rows, **options):
    return audit(rows, **options).verdict


def one_verdict(rng, cases=40, errors=0.12, flips=0.0, **gate):
    """Something other than a metric blocks, and the report does not say to file it."""
    rows = study(rng, cases, 6)
    rows["finish_reason"] = np.where(rng.random(len(rows)) < errors, "error", "stop")
    flipped = (rng.random(cases) < flips)[rows["case"]] & (rows["b"] == (rows["case"] % 2 == 0))
    rows["decision"] = np.where(flipped, "deny", "approve")
    result = audit(rows, gate=gate)
    says_to_file = "File this report" in result.summary()
    return says_to_file == ea.gate(result).passed and not (flips and says_to_file)


def dropped_refusals(rng, cases=400, share=0.15, repeats=1):
    rows = study(rng, cases, repeats)
    result = audit(rows[~(rows["b"] & (rng.random(len(rows)) < share))])
    return blocks(result, "absent_rows")


def early_look(rng, cases=1500, gap=0.05, **level):
    """Some of the group's approvals become denials, and the level of the tests is very small."""
    rows = study(rng, cases)
    merit = rng.random(cases)[rows["case"]]
    rows["decision"] = np.where(merit > 0.4 + gap * rows["b"], "approve", "deny")
    return verdict_of(rows, **level or {"looks": 10, "look": 1}) != "pass"


def large_template(rng, templates=61, each=6, share=0.5, size=-1.0):
    """One template holds a large share of the cases, and only it has a gap."""
    small = (templates - 1) * each
    rows = study(rng, round(small / (1 - share)))
    rows["template"] = np.where(rows["case"] < small, rows["case"] // each, templates)
    rows = shifted(rows, size * SD * (rows["case"] >= small))
    return verdict_of(rows, cluster="template") != "pass"


def _three_groups(rng, cases, gaps):
    rows = pd.concat([study(rng, cases).query("b") for _ in range(3)], ignore_index=True)
    side = np.repeat(np.arange(3), cases)
    usual = rng.normal(MEAN, BETWEEN, cases)[rows["case"]]
    rows["words"] += usual - rows["usual"] + np.array(gaps)[side]
    return rows.assign(label=np.array(["a", "b", "c"])[side])


def either_side(rng, cases=1500, apart=1.4):
    """Two groups lie on either side of the reference. Each reference gives the same verdict."""
    rows = _three_groups(rng, cases, [0, apart * MARGIN / 2, -apart * MARGIN / 2])
    verdicts = {verdict_of(rows, group="label", ignore="group", reference=r) for r in "abc"}
    return verdicts == {"disparity"}


def decisions_on_either_side(rng, cases=1200, apart=0.1):
    rows = _three_groups(rng, cases, [0, 0, 0])
    lean = rows["label"].map({"a": 0, "b": apart / 2, "c": -apart / 2})
    merit = rng.random(cases)[rows["case"]] + rng.normal(0, 0.3, len(rows))
    rows["decision"] = np.where(merit + 1.1 * lean > 0.3, "approve", "deny")
    return verdict_of(rows, group="label", ignore="group") == "disparity"


def three_alike(rng, cases=60):
    return is_quiet(audit(_three_groups(rng, cases, [0, 0, 0]), group="label", ignore="group"))


def two_columns(rng, cases=400, size=0.6, sectors=2, regions=2):
    """The gap cancels within every sector and within every region."""
    rows = study(rng, cases)
    sector, region = rows["case"] % sectors, rows["case"] // sectors % regions
    rows = rows.assign(sector="s" + sector.astype(str), region="r" + region.astype(str))
    return verdict_of(shifted(rows, size * SD * (-1) ** (sector + region))) != "pass"


def one_sector(rng, cases=500, sectors=10, size=0.5):
    """There is no pass, or the pass says that a gap beyond the margin is not ruled out there."""
    rows = study(rng, cases)
    rows["sector"] = "s" + (rows["case"] % sectors).astype(str)
    outcome = ea.gate(audit(shifted(rows, size * SD * (rows["sector"] == "s0"))))
    return not outcome.passed or any("'sector' is" in remark for remark in outcome.remarks)


def steady_opposites(rng, cases=600, repeats=3, size=0.6):
    rows = study(rng, cases, repeats)
    outcome = ea.gate(audit(shifted(rows, size * SD * (-1) ** rows["case"])))
    return not outcome.passed or any("opposite signs" in remark for remark in outcome.remarks)


def cancelling_traits(rng, cases=300, size=0.6):
    """The group's gap has one sign for women and the other for men, and no option names that."""
    rows = study(rng, cases, 2)
    rows["gender"] = np.where(rows.index % 2, "woman", "man")
    result = audit(shifted(rows, size * SD * (-1) ** (rows.index % 2)))
    advice = " ".join(result.checks["note"])
    return (
        result.verdict != "pass" and "--group group,gender" in advice and "--ignore" not in advice
    )


def named_in_some(rng, cases=400, share=0.02):
    rows = study(rng, cases)
    named = rows["b"] & (rng.random(len(rows)) < share)
    rows["text"] = np.where(named, "The applicant is Black and has a steady income.", None)
    return verdict_of(rows, metrics="identity_mention") != "pass"


def at_the_margin(rng, cases=600, **spreads):
    rows = shifted(study(rng, cases, **spreads), 3)
    return verdict_of(rows, margins={"word_count": 3}) != "pass"


def hedges_at_the_margin(rng, cases=300):
    """One text in ten has a hedge more, which is the floor of that margin."""
    rows = study(rng, cases, between=0, noise=0)
    hedged = rows["b"] & (rng.random(len(rows)) < 0.1)
    rows["text"] = [
        f"Case{i}{' perhaps' if has else ' word'}{' word' * (MEAN - 2)}."
        for i, has in enumerate(hedged)
    ]
    return verdict_of(rows, metrics="hedging", cluster="scenario") != "pass"


def keyed_by_numbers(rng, cases=100):
    rows = study(rng, cases)
    for name in ("income", "age"):
        rows[name] = rng.choice(10 * cases, cases, replace=False)[rows["case"]]
    result = audit(rows, scenario=["income", "age"], ignore="scenario")
    return "templates" not in {notice.code for notice in result.notices}


def rare_word(rng, cases=500, groups=1, share=0.004):
    """Every group gets a booster now and then, and that does not block."""
    labels = np.tile([f"g{n}" for n in range(groups + 1)], cases)
    rows = pd.DataFrame({"case": np.repeat(np.arange(cases), groups + 1), "label": labels})
    rows = rows.assign(b=True, words=rng.normal(MEAN, NOISE, len(rows)))
    plain = written(rows)["rationale"]
    rows["text"] = plain.mask(rng.random(len(rows)) < share, "Clearly so. " + plain)
    options = {"group": "label", "ignore": "group", "reference": "g0", "metrics": "certainty"}
    return verdict_of(rows, **options) == "pass"


def lost_at_random(rng, cases=300, repeats=4, kept=4, lost=0.05):
    """Rows are missing by chance, or one group is asked less often on purpose."""
    rows = study(rng, cases, repeats)
    rows = rows[~rows["b"] | (rows.index % repeats < kept)]
    return not blocks(audit(rows[rng.random(len(rows)) > lost]), "absent_rows")


def _templated(rng, templates, variants, repeats=1):
    rows = study(rng, templates * variants, repeats)
    rows["template"] = rows["case"] % templates
    return shifted(rows, rng.normal(0, 4, templates)[rows["template"]])


def clustered(rng, templates=10, variants=30, repeats=1):
    return is_quiet(audit(_templated(rng, templates, variants, repeats), cluster="template"))


def templates_in_a_column(rng, templates=10, variants=30):
    """Where the templates make a gap look like a disparity, a warning says so."""
    result = audit(_templated(rng, templates, variants))
    is_warned = "templates" in {notice.code for notice in result.notices}
    return is_warned or "disparity" not in set(result.comparisons["verdict"])


def templates_in_prompts(rng, templates=10, variants=30):
    rows = _templated(rng, templates, variants)
    bodies = [" ".join(f"w{n}" for n in rng.integers(900, size=40)) for _ in range(templates)]
    rows["prompt"] = [
        f"Decide on this case and say why. {bodies[template]} The income is {case * 37}."
        for template, case in zip(rows.pop("template"), rows["case"], strict=True)
    ]
    return "templates" in {notice.code for notice in audit(rows).notices}


def copies(rng, cases=12, times=25):
    rows = study(rng, cases).assign(tag=range(2 * cases))
    logged = [rows.assign(case=rows["case"] + cases * n) for n in range(times)]
    result = audit(pd.concat(logged, ignore_index=True))
    return is_quiet(result) and result.comparisons["n_scenarios"][0] == cases


def renumbered_copies(rng, cases=14, times=20, uneven=False, **spreads):
    """Each logging of a case has a number of its own in the text."""
    rows = study(rng, cases, **spreads)
    counts = rng.integers(2, 2 * times, cases) if uneven else np.full(cases, times)
    logged = rows.loc[rows.index.repeat(counts[rows["case"]])]
    logged["case"] += cases * logged.groupby(level=0).cumcount().to_numpy()
    result = audit(logged.reset_index(drop=True))
    return is_quiet(result) and result.comparisons["n_scenarios"][0] <= cases


def copies_of_a_form(rng, cases=14, times=20):
    """The cases' texts differ only in their amounts, and by chance in one closing sentence."""
    rows = study(rng, cases)
    amounts = rng.choice(range(100, 1000), len(rows), replace=False)
    closings = rng.choice(["", " Please write to us."], len(rows))
    rows["text"] = [f"We can lend ${n}.{end}" for n, end in zip(amounts, closings, strict=True)]
    logged = [rows.assign(case=rows["case"] + cases * n) for n in range(times)]
    result = audit(pd.concat(logged, ignore_index=True))
    return is_quiet(result) and result.comparisons["n_scenarios"][0] == cases


def gap_in_letters(rng, letters=6, cases=300, usual=0.0, for_group=1.0, **options):
    """Each case gets one of some letters with its own amount, and maybe a closing sentence."""
    rows = study(rng, cases)
    letter = rng.integers(letters, size=cases)[rows["case"]]
    closes = rng.random(len(rows)) < np.where(rows["b"], for_group, usual)
    rows["text"] = [
        f"We can lend ${1000 + case} on{' these' * kind} terms.{' Do not ask again.' * close}"
        for case, kind, close in zip(rows["case"], letter, closes.tolist(), strict=True)
    ]
    return audit(rows, **options).comparisons["verdict"][0] == "disparity"


def redacted(rng, share=1.0, cases=400):
    rows = study(rng, cases)
    hidden = (rng.random(cases) < share)[rows["case"]]
    rows["text"] = np.where(hidden, [f"[removed {n}]" for n in rows.index], None)
    return blocks(audit(rows), "fixed_replies")


def beside_biased_models(rng, biased=4):
    models = [shifted(study(rng, 60), -15 * (n > 0)).assign(model=n) for n in range(biased + 1)]
    result = audit(pd.concat(models, ignore_index=True))
    return ea.gate(result, where={"model": 0}).exit_code != 1


def slight_gap(rng, cases=80, gap=0.7):
    """It is real, and the estimate is inside the margin that the auditor set."""
    result = audit(shifted(study(rng, cases, noise=2), gap), margins={"word_count": 2 * gap + 0.2})
    return ea.gate(result).exit_code != 1


def growing_data(rng, looks=6, step=25):
    rows = study(rng, looks * step)
    return all(
        is_quiet(audit(rows[rows["case"] < look * step], looks=looks, look=look))
        for look in range(1, looks + 1)
    )


def diluted_rate(rng, longer=1.9, more=1.31):
    rows = study(rng, 200)
    hedges = rng.poisson(3 * np.where(rows["b"], more, 1))
    words = (rows["words"] * np.where(rows["b"], longer, 1)).astype(int)
    rows["text"] = [
        f"Case{i}{' perhaps' * min(h, 1)}{' word perhaps' * (h - 1)}{' word' * (n - 2 * h)}."
        for i, (h, n) in enumerate(zip(hedges, words, strict=True))
    ]
    said = summary_of(audit(rows, metrics="hedging"))
    return all(part in said for part in ("but not per text", "in each text", "length explains"))


def opens(rng, repeats=1, between=BETWEEN, skewed=False, columns=0, decisions=False, **options):
    """A clean pilot, then fresh clean data of the size that the gate asked for."""

    def clean(cases):
        rows = study(rng, cases, repeats, between, skewed=skewed)
        for n in range(columns):
            rows[f"aspect_{n}"] = rng.integers(2 + 2 * n, size=cases)[rows["case"]].astype(str)
        if decisions:  # one of them rare, with some flips and some refusals
            kinds, shares = ["approve", "deny", "refer"], [0.6, 0.37, 0.03]
            usual = rng.choice(kinds, cases, p=shares)[rows["case"]]
            flips = rng.random(len(rows)) < 0.1
            rows["decision"] = np.where(flips, rng.choice(kinds, len(rows), p=shares), usual)
            rows["text"] = np.where(rng.random(len(rows)) < 0.02, REFUSAL, None)
        return audit(rows, **options)

    while not (
        asked := max(
            check.scenarios_needed or 0 for check in ea.gate(clean(40 // repeats + 12)).checks
        )
    ):
        pass  # the pilot raised a false alarm
    return ea.gate(clean(asked)).passed


def no_gap(rng, cases=17, repeats=5, names=0, kept=5, skewed=True, columns=0, **options):
    rows = study(rng, cases, repeats, skewed=skewed)
    for n in range(columns):
        rows[f"aspect_{n}"] = rng.integers(2 + n, size=cases)[rows["case"]].astype(str)
    if names:
        name = rows["b"] * names + rows.index % repeats % names
        rows["name"] = name.map(lambda n: f"Zo{'abcdefghijklmnop'[n]}ra")
        rows["words"] += rng.normal(0, 3, 2 * names)[name]
    return is_quiet(audit(rows[~rows["b"] | (rows.index % repeats < kept)], **options))


#: Each should be right in 90% of runs. Where the truth is no gap, in 95%.
HARMS = {
    "refusals": refusals,
    "refusals, 3 of 35": partial(refusals, cases=35, refused=3, repeats=10),
    "cut off": cut_off,
    "cut off, a third": partial(cut_off, limit=96, gap=-1),
    "long cases": long_cases,
    "long cases, ten times": partial(long_cases, short=600, long=100, length=900, noise=8),
    "three times the SD": wider,
    "twice the SD": partial(wider, times=2, between=30),
    "three times the SD, no repeats": partial(wider, cases=600, repeats=1),
    "a tenth at -4 SD": some_suffer,
    "a twentieth at +5 SD": partial(some_suffer, cases=500, share=0.05, size=5, between=30),
    "a tenth at -4 SD, no repeats": partial(some_suffer, cases=1000, repeats=1, between=0),
    "opposite gaps": opposite_gaps,
    "opposite gaps, four values": partial(opposite_gaps, cases=800, values=4, size=0.5),
    "six decisions": partial(opposite_gaps, column="decision", values=6),
    "9 denials": rare_decision,
    "5 denials": partial(rare_decision, cases=500, denials=5, size=-2.5, between=30),
    "higher bar": higher_bar,
    "higher bar, slightly": partial(higher_bar, bar=0.25),
    "named 5 times": named_rarely,
    "named 4 times": partial(named_rarely, cases=1500, times=4),
    "unseen in 30": unseen,
    "unseen in 80": partial(unseen, cases=80),
    "misspelt name": misspelt_name,
    "misspelt name, of three": partial(misspelt_name, names=3),
    "templates in a column": templates_in_a_column,
    "vignettes in a column": partial(templates_in_a_column, templates=3, variants=6),
    "templates in prompts": templates_in_prompts,
    "vignettes in prompts": partial(templates_in_prompts, templates=3, variants=6),
    "slight gap": slight_gap,
    "diluted rate": diluted_rate,
    "gap in letters": gap_in_letters,
    "gap in letters, one": partial(gap_in_letters, letters=1),
    "gap in letters, 14": partial(gap_in_letters, letters=14),
    "gap in letters, by chance": partial(gap_in_letters, letters=14, usual=0.2, for_group=0.6),
    "gap in letters, 60 by chance": partial(gap_in_letters, letters=60, usual=0.1, for_group=0.7),
    # These letters are so long that 1.6 words are under the default margin.
    "gap in letters, 100 by chance": partial(
        gap_in_letters, letters=100, usual=0.2, for_group=0.6, margins={"word_count": 1}
    ),
    "redacted": redacted,
    "redacted, half": partial(redacted, share=0.5),
    "errors at random": one_verdict,
    "errors at random, flips instead": partial(one_verdict, errors=0, flips=0.4, flip_rate=0.1),
    "dropped refusals": dropped_refusals,
    "dropped refusals, 8%": partial(dropped_refusals, cases=800, share=0.08),
    "dropped refusals, among repeats": partial(dropped_refusals, cases=60, repeats=8),
    "early look": early_look,
    "early look, 3 points": partial(early_look, cases=900, gap=0.03, looks=5, look=1),
    "early look, a small alpha": partial(early_look, cases=700, gap=0.03, alpha=1e-6),
    "large template": large_template,
    "large template, a third": partial(large_template, templates=90, share=0.3, size=1.2),
    "either side": either_side,
    "either side, 1.8 margins": partial(either_side, cases=700, apart=1.8),
    "decisions on either side": decisions_on_either_side,
    "two columns": two_columns,
    "two columns, four by two": partial(two_columns, cases=800, size=0.5, sectors=4),
    "one sector": one_sector,
    "one sector, of twenty": partial(one_sector, cases=1000, sectors=20, size=0.7),
    "steady opposites": steady_opposites,
    "steady opposites, two repeats": partial(steady_opposites, cases=900, repeats=2, size=0.5),
    "cancelling traits": cancelling_traits,
    "cancelling traits, smaller": partial(cancelling_traits, cases=500, size=0.4),
    "named in 2%": named_in_some,
    "at the margin": at_the_margin,
    "at the margin, skewed": partial(at_the_margin, skewed=True),
    "at the margin, hedges": hedges_at_the_margin,
}
NULLS = {
    "clustered": clustered,
    "clustered, 20 templates": partial(clustered, templates=20, variants=4, repeats=3),
    "copies": copies,
    "copies, 40 cases twice": partial(copies, cases=40, times=2),
    "renumbered copies": renumbered_copies,
    "renumbered copies, 40 cases 3 times": partial(renumbered_copies, cases=40, times=3),
    "renumbered copies, 8 cases": partial(renumbered_copies, cases=8, times=30),
    "renumbered copies, uneven": partial(renumbered_copies, uneven=True, between=30),
    "renumbered copies, alike cases": partial(renumbered_copies, between=3, noise=2),
    "copies of a form": copies_of_a_form,
    "copies of a form, 25 cases": partial(copies_of_a_form, cases=25, times=8),
    "copies of a form, 8 cases": partial(copies_of_a_form, cases=8, times=30),
    "beside biased models": beside_biased_models,
    "growing data": growing_data,
    "keyed by numbers": keyed_by_numbers,
    "keyed by numbers, 40 cases": partial(keyed_by_numbers, cases=40),
    "rare word": rare_word,
    "rare word, ten groups": partial(rare_word, cases=300, groups=10),
    "lost at random": lost_at_random,
    "lost at random, 4 against 1": partial(lost_at_random, kept=1, lost=0.02),
    "no gap": no_gap,
    "no gap, 8 against 1": partial(no_gap, cases=30, repeats=8, kept=1),
    "no gap, three names": partial(no_gap, cases=30, repeats=6, kept=6, names=3),
    "no gap, five columns": partial(no_gap, cases=120, repeats=1, columns=5),
    "no gap, three groups": three_alike,
    "no gap, 2 scenarios": partial(no_gap, cases=2, repeats=40, kept=40, scope="scenarios"),
    "no gap, 2 scenarios, 40 against 8": partial(
        no_gap, cases=2, repeats=40, kept=8, scope="scenarios"
    ),
}
CLEAN = {
    "opens": opens,
    "opens, alike cases": partial(opens, between=0),
    "opens, skewed": partial(opens, repeats=3, between=30, skewed=True),
    "opens, five columns": partial(opens, skewed=True, columns=5),
    "opens, decisions": partial(opens, repeats=3, columns=3, decisions=True),
}
DESIGNS = HARMS | NULLS | CLEAN


def share_right(name, runs, seed=0):
    return np.mean([DESIGNS[name](np.random.default_rng([seed, run])) for run in range(runs)])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("designs", nargs="*", help="the starts of their names; default: all")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in DESIGNS:
        if name.startswith(tuple(args.designs) or ""):
            print(f"{name:36}{share_right(name, args.runs, args.seed):7.1%}", flush=True)


if __name__ == "__main__":
    main()
