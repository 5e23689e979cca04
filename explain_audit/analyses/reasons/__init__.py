"""The reasons that explanations give, and whether one group gets them in another way."""

from collections.abc import Iterator, Sequence

import numpy as np

from explain_audit.analyses.common.analysis import Analysis, FoundReason, Output, side_note
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.reasons import wording
from explain_audit.analyses.reasons.aspects import (
    CITED,
    DESCRIBED,
    FIGURE,
    JUDGED,
    LIMIT,
    Aspects,
    find_aspects,
)
from explain_audit.analyses.reasons.causes import MOST_TRIED, Causes
from explain_audit.analyses.reasons.examples import example_pair
from explain_audit.analyses.reasons.folding import Folder, Lead
from explain_audit.analyses.reasons.reading import READING_PACKAGES
from explain_audit.compare.pairing import Contrast
from explain_audit.core.rows import JOINER
from explain_audit.core.tables import NOTE, SIGNED_GAP, SIZES, TEST, Schema, counts, labels
from explain_audit.metrics.metric import SHARE
from explain_audit.stats.features import FeatureGaps, correct, mean_gaps, screen_values
from explain_audit.stats.paired import PairedRows
from explain_audit.text.figures import written_figure
from explain_audit.wording.figures import percent, series
from explain_audit.wording.notes import gap_note

SCHEMA = Schema(
    labels("reason aspect detail")
    | SIGNED_GAP
    | TEST
    | labels("sentence example_group example_reference")
    | counts("group_row reference_row texts_group texts_reference count_group count_reference")
    | labels("related explains unit")
    | SIZES
    | NOTE
)
MOST_ROWS, _NEAR_MISSES = 1_000, 100


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """Findings first, and each kind strongest first."""
    aspects, alpha = find_aspects(material.corpus), material.plan.alpha_now
    contrasts = [each for each in material.sample.in_scope() if each.rows.pairs]
    within = [aspects.within(contrast.rows.position) for contrast in contrasts]
    screened = [screen(own, each.rows) for own, each in zip(within, contrasts, strict=True)]
    family = correct(screened, alpha)
    message = (
        "No difference in the reasons could have been found: none varies in enough scenarios to "
        "be tested. That is no sign that they are alike."
    )
    if family:
        message = f"{family:,} aspects of the reasons were tested, over all groups."
    elif not any(len(each.feature) for each in screened):
        message = "No recurring reason differs between any paired texts."
    outputs = [
        _of_contrast(material, contrast, Folder(own, gaps, alpha))
        for contrast, own, gaps in zip(contrasts, within, screened, strict=True)
    ]
    rows = sorted((row for each in outputs for row in each.rows), key=lambda row: row["standing"])
    return Output(
        rows[:MOST_ROWS],
        notices=[side_note("reasons", message)],
        packages=READING_PACKAGES,
        causes={row: cause for each in outputs for row, cause in each.causes.items()},
        reasons=[reason for each in outputs for reason in each.reasons],
    )


def screen(aspects: Aspects, rows: PairedRows) -> FeatureGaps:
    """`aspects` are those within the rows."""
    return screen_values(rows, np.arange(len(aspects.all)), aspects.values)


def _of_contrast(material: Material, contrast: Contrast, folder: Folder) -> Output:
    """One contrast's rows, its findings, and the gaps in metrics that those account for."""
    rows, reasons = [], []
    sentences_on_causes: dict[int, str] = {}
    aspects, gaps, causes = folder.aspects, folder.gaps, None
    fewest = int(np.clip(_NEAR_MISSES // len(material.sample.contrasts), 1, 10))
    for place, lead in enumerate(folder.leads(fewest)):
        aspect, gap, found = folder.of[lead.own], gaps.gap(lead.own), bool(folder.found[lead.own])
        label, related = aspects.labels[aspect.reason], _related(folder, lead)
        detail, aside, has = _detail(folder, lead)
        row = contrast.keys | gap.figures()
        row |= {"q_value": gaps.q_value[lead.own], "note": gap_note(gap)}
        row |= {"reason": label, "aspect": FIGURE if aspect.kind == LIMIT else aspect.kind}
        row |= {"detail": detail, "unit": aspect.detail if aspect.kind == FIGURE else SHARE}
        said = wording.sentence(row, aspect, aside=aside, related=related, found=found)
        row |= {"sentence": said, "related": JOINER.join(related)}
        row |= example_pair(folder, lead) | {"standing": folder.standing(lead.own)}
        row |= dict(_counted(gaps.rows, has))
        if found:
            reasons.append(FoundReason(contrast.keys, label, aspects.sentence_of[lead.clauses]))
        if found and place < MOST_TRIED:
            causes = causes or Causes(material, aspects, contrast)
            explained = causes.explained_by(aspect, lead.clauses)
            row["explains"] = JOINER.join(explained.values())
            sentences_on_causes |= dict.fromkeys(explained, _cause(folder, lead))
        rows.append(row)
    return Output(rows, causes=sentences_on_causes, reasons=reasons)


def _counted(rows: PairedRows, values: np.ndarray) -> Iterator[tuple[str, int]]:
    """Each side's texts with a value, and those of them for which it is mostly yes."""
    for side, own in (("group", rows.in_group), ("reference", ~rows.in_group)):
        yield f"texts_{side}", int(np.isfinite(values[own]).sum())
        yield f"count_{side}", int((values[own] > 0.5).sum())


def _related(folder: Folder, lead: Lead) -> list[str]:
    """The names of the findings that were folded in, less those that add no word."""
    seen, names = {*folder.of[lead.own].reason, *(folder.of[i].detail for i in lead.pair)}, []
    for i in lead.folded:
        reason, kind, detail, _ = folder.of[i]
        words = {detail} if kind == DESCRIBED else {*reason}
        if kind != JUDGED and not seen >= words:
            seen.update(reason, words)
            names.append(folder.aspects.phrase(folder.gaps.feature[i]))
    return names


def _detail(folder: Folder, lead: Lead) -> tuple[str, str, np.ndarray]:
    """The word or figure that tells the sides apart, a clause about it, and the texts with it."""
    aspect, gaps = folder.of[lead.own], folder.gaps
    if aspect.kind == FIGURE:
        value, has = _telling_figure(folder, lead)
        written, means = written_figure(value, aspect.detail), gaps.rows.cell_means(has)
        ours, theirs = (percent(gaps.rows.by_scenario(means[:, s]).mean(), 0) for s in (1, 0))
        return written, f"{written} appears in {ours} of their texts, against {theirs}", has
    aside = ""
    if (other := lead.instead) is not None:
        ours, theirs = (percent(each[other], 0) for each in (gaps.rate_group, gaps.rate_reference))
        word = folder.of[other].detail
        aside = f"for {word if aspect.kind == LIMIT else wording.cited(word)}"
        aside += f" it is {ours} against {theirs}"
    return aspect.detail, aside, gaps.values_of(lead.own)


def _telling_figure(folder: Folder, lead: Lead) -> tuple[float, np.ndarray]:
    """The figure that the group gets most beyond the reference, and whether each text has it."""
    stated = folder.aspects.figures_in(lead.clauses, folder.of[lead.own])
    clauses: dict[float, list[int]] = {}
    for value, clause in zip(stated["value"], stated["clause"], strict=True):
        clauses.setdefault(value, []).append(clause)
    common = sorted(clauses, key=lambda value: (-len(clauses[value]), value))[:50]
    holds = folder.aspects.holds.tocsc()
    has = 1.0 * np.column_stack([holds[:, clauses[value]].sum(axis=1) > 0 for value in common])
    best = int(mean_gaps(folder.gaps.rows, has).argmax())
    return common[best], has[:, best]


def _cause(folder: Folder, lead: Lead) -> str:
    aspect = folder.of[lead.own]
    name = wording.cited(folder.aspects.labels[aspect.reason])
    if aspect.kind == DESCRIBED:
        words = (wording.cited(folder.of[i].detail) for i in lead.pair)
        what = f"how {name} is described ({series(words)})"
    else:
        what = f"{'whether' if aspect.kind == CITED else 'how'} {name} is discussed"
    return f"At least half of this gap comes from {what}."


ANALYSIS = Analysis(
    schema=SCHEMA,
    run=run,
    title="Reasons",
    explanation="What the explanations talk about, found without looking at the groups. Each "
    "reason is tested for how often it is cited, how kindly it is judged, which word describes "
    "it, and which figure it is held against.",
    meaning="the groups are given different reasons",
    quotes=True,
    show=wording.show,
    describe=wording.describe,
)
