"""Makes the rows of the table `reasons` from the patterns."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from explain_audit.analyses.reasons import wording
from explain_audit.analyses.reasons.candidates import Candidate
from explain_audit.analyses.reasons.examples import example_pair
from explain_audit.analyses.reasons.features import (
    CLAIM,
    DESCRIBED,
    FIELD_WORDS,
    JUDGED,
    SUBSTANCE,
    WORD,
    margin_for,
)
from explain_audit.analyses.reasons.leads import Lead
from explain_audit.analyses.reasons.patterns import Pattern
from explain_audit.core.rows import JOINER, Record
from explain_audit.core.tables import NOTE, SIGNED_GAP, SIZES, TEST, Schema, counts, figures, labels
from explain_audit.metrics.metric import SHARE
from explain_audit.options.gate_rules import finding_code
from explain_audit.stats.correction import step_up
from explain_audit.text.grammar import root
from explain_audit.text.tokens import tokenize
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
    | labels("kind finding quote")
    | figures("margin least_gap")
    | labels("definition")
)


def q_values(patterns: Sequence[Pattern]) -> dict[Lead, float]:
    """Correct the leads, over the whole run and within each contrast.

    Only a lead counts as a discovery. If every gap did, the dozens that one harm makes would let
    in chance findings beside it. A gap of another kind than substance stands on its own.
    """
    leads = [lead for pattern in patterns for lead in pattern.leads.values()]
    found = {lead: min(lead.own.p_value * lead.own.penalty, 1) for lead in leads}
    of_substance = [lead for lead in leads if lead.own.kind == SUBSTANCE]
    overall = step_up([lead.own.p_value * lead.own.penalty for lead in of_substance])
    found.update(zip(of_substance, overall, strict=True))
    for compared in {lead.own.compared for lead in of_substance}:
        own = [lead for lead in of_substance if lead.own.compared is compared]
        within = step_up([lead.own.p_value * lead.own.own_penalty for lead in own])
        for lead, q_value in zip(own, within, strict=True):
            found[lead] = max(found[lead], q_value, lead.own.p_value)
    return found


def code_of(leads: Sequence[Lead]) -> str:
    """Name a finding by what differs and for whom, so that no other is accepted in its place."""
    first = leads[0]
    whom = {(e.own.compared.contrast.keys["group"], e.own.gap.difference > 0) for e in leads}
    feature = first.own.feature
    what = wording.name_of(first), feature.aspect.name, feature.detail, sorted(whom)
    return finding_code(hashlib.sha256(repr(what).encode(errors="replace")).hexdigest())


def row_of(lead: Lead, q_value: float, alpha: float) -> Record:
    """Make all of a row but its `finding` and `explains`."""
    own = lead.own
    gap, aspect = own.gap, own.feature.aspect
    shown = lead.telling
    row = own.compared.contrast.keys | gap.figures() | {"p_value": own.p_value, "q_value": q_value}
    row |= {
        "reason": wording.name_of(lead),
        "aspect": aspect.shown_as,
        "detail": "" if shown.feature.aspect.is_a_figure else shown.feature.detail,
        "unit": own.feature.detail if aspect.is_a_figure else SHARE,
        "related": JOINER.join(related := list(dict.fromkeys(_related(lead)))),
        "note": gap_note(gap),
        "kind": own.kind,
        "quote": lead.quote.text,
        "margin": margin_for(aspect, gap),
        "least_gap": _least_gap(own, alpha),
        "definition": own.feature.written(),
    }
    aside = lead.instead or (shown if shown is not own else None)
    remark = wording.remark_on(own, is_significant=q_value < alpha)
    row["sentence"] = wording.sentence(row, own.feature, aside, related, remark)
    return row | example_pair(lead) | dict(_counted(shown))


def _least_gap(own: Candidate, alpha: float) -> float:
    """Find the smallest gap, in its own direction, that none of its intervals rules out."""
    side = np.sign(own.gap.difference)
    return max(min(side * end for gap in own.gaps for end in gap.interval(1 - alpha)), 0.0)


def _counted(shown: Candidate) -> Iterator[tuple[str, int]]:
    """Count each side's texts with a value, and those of them for which it is mostly yes."""
    in_group = shown.compared.contrast.rows.in_group
    values = shown.compared.texts.values(np.array([shown.number]))[:, 0]
    middle = (shown.gap.mean_group + shown.gap.mean_reference) / 2
    is_yes = values > (middle if shown.feature.aspect.is_a_figure else 0.5)
    for side, own in (("group", in_group), ("reference", ~in_group)):
        yield f"texts_{side}", int(np.isfinite(values[own]).sum())
        yield f"count_{side}", int(is_yes[own].sum())


def _related(lead: Lead) -> Iterator[str]:
    """Name the gaps that were folded in: other sentences first, then words that add something."""
    yield from (each.quote.text for each in lead.joined if each.own.stands_alone(wording.NOTABLE))
    seen = {*lead.own.feature.subject, lead.own.feature.detail}
    for token in tokenize(lead.quote.text):
        seen |= {token.stem, root(token.stem)}
    for each in lead.folded:
        aspect, subject, detail, _ = each.feature
        words = {detail} if aspect in (DESCRIBED, FIELD_WORDS, WORD) else set(subject)
        is_named = aspect not in (CLAIM, JUDGED) and each is not lead.instead
        if is_named and not seen >= words and each.stands_alone(wording.NOTABLE):
            seen |= words
            yield detail if words == {detail} else wording.name_of(Lead(each))
