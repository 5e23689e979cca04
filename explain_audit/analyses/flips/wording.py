"""The rows of the table `flips`, as a reader sees them."""

from collections.abc import Sequence

import pandas as pd

from explain_audit.analyses.flips.leanings import Treatment
from explain_audit.analyses.flips.standards import DECISION, STYLE
from explain_audit.analyses.reasons.wording import cited
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.wording.figures import FEW, Row, count, percent, quoted, series

#: The values of the column `kind` for a contrast's own row, and for a fact that may be chance.
ALL_FLIPS, NEAR_MISS = "all flips", "near miss"

_WHY_NO_FINDING = {
    NEAR_MISS: "This may be chance.",
    STYLE: "Pairs with the same decision differ alike, so this is no finding about the flips.",
    DECISION: "These decisions are explained so for anyone, so this is no finding about a fact.",
}
#: What the harsher and the kinder text do with a fact, by their stance. None is not to name it.
_HARSHER = {-1: "held against", 0: "only named for", 1: "praised for", None: "left out for"}
_KINDER = _HARSHER | {0: "not held against", 1: "excused or praised for"}


def of_all_flips(row: Row) -> str:
    """Tell how often a contrast's decisions flip, beside how often repeats do."""
    group, reference = quoted(row["group"]), quoted(row["reference"])
    sentence = (
        f"Between {group} and {reference}, {how_often(row)} In "
        f"{percent(row['rate_group'], 0)} of the flips {group} gets "
        f"{quoted(row['decision_group'])} and {reference} {quoted(row['decision_reference'])}, and "
        f"in {percent(row['rate_reference'], 0)} it is the other way round."
    )
    if row["n_scenarios"] < MIN_SCENARIOS:
        sentence += f" {too_few(row)}"
    return sentence


def how_often(row: Row) -> str:
    """Give the two flip rates, as the end of a sentence."""
    between_people = f"the decision flips in {percent(row['flip_rate'])} of cases"
    if pd.isna(row["repeat_flip_rate"]):
        return f"{between_people}; there are no repeats to set that against."
    return f"{between_people}, and in {percent(row['repeat_flip_rate'])} between repeats."


def too_few(row: Row) -> str:
    """Say why a contrast's flips were not tested."""
    return (
        f"With flips in {count(row['n_scenarios'], 'scenario')}, there are too few to look for a "
        f"double standard: that takes {MIN_SCENARIOS}."
    )


def of_a_fact(row: Row, treatment: Treatment, related: Sequence[str], is_claim: bool) -> str:
    """Tell what the two sides' explanations made of one fact."""
    harsh, lenient = (quoted(row[side]) for side in sides_of(row))
    fact = f"what is said in clauses like {cited(row['fact'])}" if is_claim else cited(row["fact"])
    if treatment.harsh == treatment.lenient:
        does = f"weighed less kindly for {harsh} than for {lenient}"
    else:
        does = f"{_HARSHER[treatment.harsh]} {harsh} and {_KINDER[treatment.lenient]} {lenient}"
    sentences = [f"Where the decision flips, {fact} is {does}: {tally(row)}."]
    if related:
        sentences.append(f"The same goes for {series(map(cited, related), limit=FEW)}.")
    return " ".join([*sentences, _WHY_NO_FINDING.get(row["kind"], "")]).strip()


def sides_of(row: Row) -> tuple[str, str]:
    """Name the column of the side against which a fact weighs, and then that of the other."""
    return ("group", "reference") if row["difference"] >= 0 else ("reference", "group")


def tally(row: Row) -> str:
    """Count the scenarios that go each way."""
    this_way, reverse = (row[f"count_{side}"] for side in sides_of(row))
    return (
        f"in {this_way:,} of the {row['n_scenarios']:,} scenarios with a flip, and the other way "
        f"round in {count(reverse) if reverse else 'none'}"
    )
