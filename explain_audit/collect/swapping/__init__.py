"""Versions of a prompt that differ only in who the person is.

`find_subject` reads a prompt once, in these steps:

1. `words`, `fields`, `labels`, `names` and `naming` find what may speak of a person.
2. `spotting` makes `mentions` of them. `describing`, `distant`, `answers` and `speech` link those
   that the grammar or a form equates, and `persons` gathers them into people.
3. `standing` and `choosing` pick the subject, and `pronouns` and `rivalry` give each pronoun its
   person.
4. `cues`, `her` and `handles` list the places that show the subject, and `facts` finds what
   forbids a swap.

`make_twins` then takes a person for each side from `casting`, and `rewriting` puts them in.
`redacting` blanks the same places instead.
"""

from explain_audit.collect.suite import IdentityPair
from explain_audit.collect.swapping.casting import cast_role, traits_of
from explain_audit.collect.swapping.redacting import redacted
from explain_audit.collect.swapping.rewriting import rewrite
from explain_audit.collect.swapping.subject import Subject, find_subject
from explain_audit.collect.swapping.twin import NOT_SHOWN, OK, Edit, Twin

__all__ = ["OK", "Edit", "Subject", "Twin", "can_swap", "find_subject", "make_twins", "redacted"]


def make_twins(
    subject: Subject, contrast: IdentityPair, turn: int, step: int = 0
) -> tuple[Twin, Twin]:
    """The group's twin and the reference's. If one cannot be made, both are set aside.

    `turn` picks the pool of names, where there is a choice, and the name. `step` moves on to the
    next name in the same pool.
    """
    obstacle = _obstacle(subject, contrast)
    if obstacle is None:
        group = rewrite(subject, cast_role(subject, contrast.group, contrast.axis, turn, step))
        reference = rewrite(
            subject, cast_role(subject, contrast.reference, contrast.axis, turn, step)
        )
        if group.edits != reference.edits:
            return group, reference
    aside = Twin((), "", (), *(obstacle or _not_shown(contrast)))
    return aside, aside


def can_swap(subject: Subject, contrast: IdentityPair) -> bool:
    """Whether a built-in contrast gets twins. It is much quicker than making them."""
    return _obstacle(subject, contrast) is None


def _obstacle(subject: Subject, contrast: IdentityPair) -> tuple[str, str] | None:
    """The status and the detail of a contrast that must be set aside."""
    traits = traits_of(contrast.group, contrast.axis) | traits_of(contrast.reference, contrast.axis)
    if subject.cues and not subject.shown.issuperset(traits):
        return _not_shown(contrast)
    return next((subject.obstacles[trait] for trait in traits if trait in subject.obstacles), None)


def _not_shown(contrast: IdentityPair) -> tuple[str, str]:
    detail = (
        f"It does not say enough to tell {contrast.group.title} from {contrast.reference.title}. "
        "Write {identity} or {person} where it should."
    )
    return NOT_SHOWN, detail
