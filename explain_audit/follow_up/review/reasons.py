"""Pairs that show each finding among the reasons and the flips, with the sentences that do."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.analyses import flips
from explain_audit.analyses.common.corpus import read_corpus
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.analyses.flips.leanings import Leaning, find_leanings
from explain_audit.analyses.flips.pairs import draw_cases, in_mixed_cases, pair_up
from explain_audit.analyses.flips.rows import fact_row
from explain_audit.analyses.flips.stances import Stances
from explain_audit.analyses.flips.standards import find_standards
from explain_audit.analyses.reasons.content import Content
from explain_audit.analyses.reasons.features import Feature
from explain_audit.analyses.reasons.wording import rank_of
from explain_audit.compare.pairing import Design
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import records
from explain_audit.follow_up.review.budget import PAIRS_OF_A_FINDING
from explain_audit.follow_up.review.passages import roots_in
from explain_audit.follow_up.review.shortlist import likeliest_rows, only, rows_of_contrast
from explain_audit.follow_up.review.subjects import Example, Subject, as_examples
from explain_audit.results.content import Said, content_findings
from explain_audit.results.examples import SIDES, cells_at, example_pairs
from explain_audit.results.result import ResultData
from explain_audit.results.reviewed.acceptance import PAIRS_TO_ACCEPT
from explain_audit.results.reviewed.identity import direction_of
from explain_audit.stats.thresholds import doubt_level
from explain_audit.wording.figures import Row
from explain_audit.wording.topics import Rank

_VALUE = "<aspect>"
#: Two findings in what is said never share a pair, so each has some more to choose from.
_SPARE = 10


def of_reasons(result: ResultData, count: int) -> Iterator[Subject]:
    """Give each row of the reasons that holds the gate. Its pairs are chosen as a metric's are."""
    found = content_findings(result, doubt_level(result.plan.alpha_now))
    rows: dict[int, Row] = dict(zip(found.index.tolist(), records(found), strict=True))
    examples = {} if result.plan.no_text else _examples(result, rows, count)
    for index, row in rows.items():
        yield _subject("reasons", index, row, rank_of(row), examples.get(index, []))


def _examples(result: ResultData, rows: dict[int, Row], count: int) -> dict[int, list[Example]]:
    """Claims need the language model, so they are first looked for in the likeliest texts only."""
    wanted = count + _SPARE

    def measured(
        own: dict[int, Row], texts: Callable[[Row], np.ndarray]
    ) -> dict[int, list[Example]]:
        if not own or not len(to_read := np.concatenate(list(map(texts, own.values())))):
            return {}
        said = Said.of(only(result, to_read), (row["definition"] for row in own.values()))
        return {index: _measured(result, said, row, wanted) for index, row in own.items()}

    claims = {index: row for index, row in rows.items() if row["aspect"] in ("claim", "concern")}
    found = measured(claims, lambda row: likeliest_rows(result, row, wanted + count))
    enough = PAIRS_TO_ACCEPT + 1 if count <= PAIRS_OF_A_FINDING else count
    others = {index: row for index, row in rows.items() if len(found.get(index, ())) < enough}
    for row_is_a_claim in (True, False):
        own = {index: row for index, row in others.items() if (index in claims) == row_is_a_claim}
        found |= measured(own, lambda row: rows_of_contrast(result, row))
    return {index: found.get(index) or [_stored(row)] for index, row in rows.items()}


def of_flips(result: ResultData, count: int) -> Iterator[Subject]:
    """Give each double standard that holds the gate, with flips in which its fact weighs so."""
    level, keys = doubt_level(result.plan.alpha_now), [*result.plan.by, "group", "reference"]
    found = flips.ANALYSIS.findings(result.flips, level)
    can_be_read = not (found.empty or result.plan.no_text)
    leanings = dict(_leanings(result, level)) if can_be_read else {}
    for index, row in zip(found.index.tolist(), records(found), strict=True):
        leaning = leanings.get((row["finding"], *(row[key] for key in keys)))
        examples = _flips_of(leaning, count + _SPARE) if leaning else []
        examples = examples or ([_stored(row)] if can_be_read else [])
        yield _subject("flips", index, row, Rank.OUTCOME, examples)


def _subject(source: str, index: int, row: Row, rank: Rank, examples: list[Example]) -> Subject:
    pattern = row["finding"] or (source, index), direction_of(row)
    return Subject(
        finding=(source, index),
        row=row,
        name=row["finding"],
        pattern=pattern,
        rank=rank,
        examples=examples,
    )


def _stored(row: Row) -> Example:
    """A finding's own example stands in if it cannot be measured again."""
    quotes = tuple((row[f"example_{side}"],) for side in SIDES)
    return Example((row["group_row"], row["reference_row"]), "typical", quotes=quotes)


def _measured(result: ResultData, said: Said, row: Row, count: int) -> list[Example]:
    if (values := said.values.get(row["definition"])) is None:
        return []
    texts = said.sample.frame.reset_index(drop=True).assign(**{_VALUE: values})
    gap = {key: row[key] for key in (*result.plan.by, "group", "reference", "difference")}
    gaps = pd.DataFrame([gap | {"decision": POOLED, "metric": _VALUE, "verdict": "disparity"}])
    extreme = count - count // 2
    pairs = example_pairs(replace(result, scores=texts), gaps, typical=count // 2, extreme=extreme)
    feature = said.content.numbers[Feature.read(row["definition"])]
    examples = [_placed(each, said.content, feature) for each in as_examples(records(pairs))]
    if row["aspect"] == "claim":  # A text makes it or does not, so no pair is more extreme.
        examples = [each._replace(kind="typical") for each in examples]
        examples.sort(key=lambda each: -_clearness(result, each, row["reason"]))
    return examples


def _clearness(result: ResultData, example: Example, claim: str) -> float:
    """Tell how much more of a claim's own words are in the text that makes it than in the other.

    A claim is found by its meaning, so some texts are only just counted as making it, or not.
    """
    wanted = roots_in(claim)
    has_it = int(example.values[1] > example.values[0])
    [other] = cells_at(result.scores, "rationale", [example.pair[1 - has_it]])

    def most_in(sentences: Iterable[str]) -> int:
        return max((len(wanted & roots_in(each)) for each in sentences), default=0)

    return most_in(example.quotes[has_it]) - most_in(other.split("."))


def _placed(example: Example, content: Content, feature: int) -> Example:
    """Turn a pair of a sample's texts into one of the result's, and quote where the feature is."""
    places = content.places_with(feature)
    quotes = tuple(
        tuple(
            content.as_written(text, place)
            for place in np.intersect1d(content.holds[[text]].indices, places).tolist()
        )
        for text in example.pair
    )
    group, reference = content.meaning.corpus.sample.positions[list(example.pair)].tolist()
    return example._replace(pair=(group, reference), quotes=quotes)


def _leanings(result: ResultData, level: float) -> Iterator[tuple[tuple[str, ...], Leaning]]:
    """Find the double standards again, each after its code and its contrast."""
    design, scores = Design(result.scores, result.plan), result.scores
    usable = design.usable(scores["status"])
    sample = draw_cases(design, scores, usable, in_mixed_cases(design, usable))
    contrasts = [each for each in pair_up(design, scores, sample) if each.can_be_tested]
    stances = Stances.of(Meaning(read_corpus(sample)))
    for contrast, leanings in find_leanings(stances, contrasts, level).items():
        for standard in find_standards(leanings, level):
            code = fact_row(standard, {}, result.plan.alpha_now).get("finding", "")
            yield (code, *contrast.keys.values()), standard.leaning


def _flips_of(leaning: Leaning, count: int) -> list[Example]:
    """Choose one flip of each scenario. Those in which both texts name the fact come first."""
    pairs = leaning.contrast.flips.where(leaning.shows)
    best_first = np.argsort(-leaning.weighing.times_named(pairs), kind="stable")
    firsts = np.sort(np.unique(pairs.scenario[best_first], return_index=True)[1])
    return [
        _placed(
            Example((int(pairs.group[at]), int(pairs.reference[at])), "flip"),
            leaning.stances.content,
            leaning.number,
        )
        for at in best_first[firsts[:count]]
    ]
