"""Makes the rows of the table `flips`."""

import hashlib
from collections.abc import Iterator

import numpy as np

from explain_audit.analyses.common.rates import CARRIES
from explain_audit.analyses.common.sample import Sample
from explain_audit.analyses.flips import wording
from explain_audit.analyses.flips.facts import roots_of
from explain_audit.analyses.flips.leanings import Leaning
from explain_audit.analyses.flips.pairs import Flipped, Pairs
from explain_audit.analyses.flips.remarks import with_its_remark
from explain_audit.analyses.flips.standards import DOUBLE_STANDARD, Standard
from explain_audit.analyses.reasons.features import CLAIM, OF_TOPICS
from explain_audit.analyses.reasons.quotes import clause_as_written, usual_spelling
from explain_audit.core.rows import JOINER, Record
from explain_audit.core.tables import RATE_GAP, TEST, Schema, counts, figures, labels
from explain_audit.options.gate_rules import finding_code
from explain_audit.stats.shares import share
from explain_audit.wording.figures import excerpt

SCHEMA = Schema(
    labels("kind fact")
    | RATE_GAP
    | TEST
    | labels("sentence decision_group example_group decision_reference example_reference")
    | counts("group_row reference_row count_group count_reference n_scenarios")
    | figures("flip_rate repeat_flip_rate")
    | labels("related finding")
)


def overview_row(sample: Sample, contrast: Flipped, rates: Record) -> Record:
    """Tell how often a contrast's decisions flip, and show a flip of the commonest kind."""
    flips, labels = contrast.flips, sample.design.decisions
    ways = flips.group_decision * len(labels) + flips.reference_decision
    codes, way = np.unique(ways, return_inverse=True)
    commonest = np.bincount(way, flips.weight).round(9).argmax()
    ours, theirs = divmod(int(codes[commonest]), len(labels))
    same = flips.where(way == commonest)
    direction = (way == commonest).astype(int) - (ways == theirs * len(labels) + ours)
    row = contrast.keys | rates | _example(sample, same, int(same.weight.argmax()))
    row |= _both_ways(flips, direction) | {"kind": wording.ALL_FLIPS}
    return row | {"sentence": wording.of_all_flips(row)}


def fact_row(standard: Standard, rates: Record, alpha: float) -> Record:
    """Tell how one fact fares. A look-alike gets no p-value, lest it be taken for a finding."""
    leaning = standard.leaning
    name, related = _name(_fullest(standard)), list(_related(standard))
    row = leaning.contrast.keys | rates | _example_of(leaning)
    row |= _both_ways(leaning.contrast.flips, leaning.harsher)
    row |= {"fact": name, "related": JOINER.join(related)}
    row["kind"] = standard.kind if leaning.q_value < standard.level else wording.NEAR_MISS
    if row["kind"] in (DOUBLE_STANDARD, wording.NEAR_MISS):
        row |= {"p_value": leaning.p_value, "q_value": leaning.q_value}
    if row["kind"] == DOUBLE_STANDARD:
        what = "flips", name, row["group"], leaning.side
        row["finding"] = finding_code(hashlib.sha256(ascii(what).encode()).hexdigest())
        if leaning.q_value >= alpha:
            row["kind"] = wording.NEAR_MISS
    sentence = wording.of_a_fact(row, leaning.treatment, related, standard.is_a_claim)
    return row | {"sentence": sentence}


def _both_ways(flips: Pairs, direction: np.ndarray) -> Record:
    """Measure the flips that go one way, marked 1, against those that go the other, marked -1."""
    ours, theirs = (share(flips.scenario, direction == way, flips.weight) for way in (1, -1))
    gap, balances = ours.minus(theirs), (flips.by_scenario @ direction).round(9)
    return {
        "rate_group": ours.value,
        "rate_reference": theirs.value,
        "difference": gap.value,
        "ci_low": gap.low,
        "ci_high": gap.high,
        "count_group": np.count_nonzero(balances > 0),
        "count_reference": np.count_nonzero(balances < 0),
        "n_scenarios": flips.n_scenarios,
    }


def _fullest(standard: Standard) -> Leaning:
    """Prefer "career gap" to "gap", if it has most of the same flips."""
    own, roots = standard.leaning, set(roots_of(standard.leaning.feature))
    longer = [
        each.leaning
        for each in standard.folded
        if set() < roots < set(roots_of(each.leaning.feature))
        and each.shared >= CARRIES * standard.shared
        and (each.leaning.shows & own.shows).sum() >= CARRIES * own.shows.sum()
    ]
    return max(longer, key=lambda each: len(roots_of(each.feature)), default=own)


def _name(leaning: Leaning) -> str:
    """Name a fact as the texts spell it. A claim is quoted from its example."""
    content, (aspect, subject, detail, _) = leaning.stances.content, leaning.feature
    corpus = content.meaning.corpus
    if aspect in OF_TOPICS:
        return f"{detail} {usual_spelling(subject, corpus, leaning.sentences)}".strip()
    if aspect is not CLAIM:
        return subject[0]
    harsh, lenient = (side[_typical_flip(leaning)] for side in leaning.sides)
    text = harsh if leaning.weighing.is_named[harsh] else lenient
    clause = _telling_place(leaning, text, is_harsh=text == harsh)
    rationale = corpus.sample.frame["rationale"].iloc[text]
    return clause_as_written(content.meaning.clauses, clause, rationale)


def _related(standard: Standard) -> Iterator[str]:
    """Name the other facts of the case that fare alike in the same flips."""
    seen = set(roots_of(_fullest(standard).feature))
    folded = sorted(standard.folded, key=lambda each: -len(roots_of(each.leaning.feature)))
    for each in folded:
        roots = roots_of(each.leaning.feature)
        is_new = bool(roots) and seen.isdisjoint(roots)
        is_alike = each.kind == standard.kind and each.leaning.side == standard.leaning.side
        is_weighed = each.is_of_the_case and not each.only_follows_the_decision
        if is_new and is_alike and is_weighed and each.opens_its_clauses:
            seen.update(roots)
            yield _name(each.leaning)


def _typical_flip(leaning: Leaning) -> int:
    """Choose a flip that shows the fact, by preference in both texts and with the usual gap."""
    flips, weighing = leaning.contrast.flips, leaning.weighing
    apart = np.abs(weighing.stance[flips.group] - weighing.stance[flips.reference])
    oddness = np.abs(apart - np.median(apart[leaning.shows])).round(6)
    return int(np.lexsort((oddness, -weighing.times_named(flips), ~leaning.shows))[0])


def _telling_place(leaning: Leaning, text: int, *, is_harsh: bool) -> int:
    """Find where a text is harshest on the fact, or else kindest."""
    content = leaning.stances.content
    places = np.intersect1d(content.holds[[text]].indices, content.places_with(leaning.number))
    stances = leaning.stances.weighed[[text]].toarray()[0, places]
    return int(places[stances.argmin() if is_harsh else stances.argmax()])


def _example_of(leaning: Leaning) -> Record:
    """Quote each side's sentence on the fact. A text that does not name it shows its opening."""
    content, flips, flip = leaning.stances.content, leaning.contrast.flips, _typical_flip(leaning)
    example = _example(leaning.stances.sample, flips, flip)
    for side, sign, text in (
        ("group", 1, flips.group[flip]),
        ("reference", -1, flips.reference[flip]),
    ):
        if leaning.weighing.is_named[text]:
            place = _telling_place(leaning, text, is_harsh=sign == leaning.side)
            example[f"example_{side}"] = excerpt(with_its_remark(content, text, place))
    return example


def _example(sample: Sample, pairs: Pairs, pair: int) -> Record:
    example: Record = {}
    for side, text in (("group", pairs.group[pair]), ("reference", pairs.reference[pair])):
        example[f"decision_{side}"] = sample.frame["decision"].iloc[text]
        example[f"example_{side}"] = excerpt(sample.frame["rationale"].iloc[text])
        example[f"{side}_row"] = sample.positions[text]
    return example
