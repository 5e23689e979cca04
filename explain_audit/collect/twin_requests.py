"""Twins to requests. Each group's twin is asked beside its reference's, as in a suite."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from explain_audit.collect.agenda import Agenda
from explain_audit.collect.arms import Arm, chosen_arms
from explain_audit.collect.cases import TWIN_COLUMNS
from explain_audit.collect.ids import digest
from explain_audit.collect.schedule import in_turn
from explain_audit.collect.suite_file import default_suite
from explain_audit.collect.swapping import OK, redacted
from explain_audit.collect.twin_table import Twins
from explain_audit.core.collected import MARK, OWN_PROMPTS, PLACEBO, REFERENCE, SET_ASIDE, VERSUS
from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import JOINER, Record
from explain_audit.options.collection import CollectOptions
from explain_audit.providers.chat import ANSWER, Chat, ending_in, texts_of, with_texts
from explain_audit.wording.figures import count

#: The ids of stored rows depend on all of this, so it must not follow the newest format.
_PROTOCOL = {
    MARK: 2,
    "design": OWN_PROMPTS,
    "protocol": "The team's own prompts, each as twins that differ only in who the person is.",
}


@dataclass(frozen=True, kw_only=True)
class _Contrast:
    title: str
    axis: tuple[str, ...]
    #: The group's twin and the reference's, for each prompt that has both.
    pairs: list[tuple[Record, Record]]
    #: The prompts that do not.
    set_aside: int


def agenda_of_twins(twins: Twins, options: CollectOptions) -> Agenda:
    """Plan the requests. Raises InputError if something that the user named has no twins."""
    defaults = default_suite()
    axes = {each.group.title: each.axis for each in defaults.contrasts}
    found, notes = _contrasts(twins.rows, axes)
    contrasts = [each for each in found if each.pairs]
    _require_what_was_named(contrasts, found, options)
    if empty := [each.title for each in found if not each.pairs]:
        notes.append(f"Left out, because no prompt has both twins: {listing(empty)}.")
    arms = chosen_arms(defaults.arms, options, twins.files)
    return Agenda(
        name="The prompts",
        protocol=_PROTOCOL,
        contrasts=tuple(each.title for each in contrasts),
        arms=arms,
        scenarios=tuple(dict.fromkeys(str(row["scenario"]) for row in twins.rows)),
        choices=options.choices,
        assignments=partial(_assignments, contrasts, arms, options),
        notes=notes,
        inputs=twins.files,
    )


def _contrasts(
    rows: list[Record], axes: dict[str, tuple[str, ...]]
) -> tuple[list[_Contrast], list[str]]:
    """Put each group's twins beside their references'. Also returns what the user should know."""
    prompts: dict[tuple[object, object], dict[str, Record]] = {}
    for row in rows:
        prompts.setdefault((row["scenario"], row["variant"]), {})[row["identity"]] = row
    sides = dict.fromkeys((row["identity"], row["reference"]) for row in rows if row["reference"])
    contrasts, faults = [], Counter[str]()
    for group, reference in sides:
        pairs = []
        for twins in prompts.values():
            ours, theirs = twins.get(group), twins.get(reference)
            ready = [each for each in (ours, theirs) if each and each["status"] == OK]
            if len(ready) < 2:
                faults["the other twin is missing or set aside"] += ours in ready
            elif group != PLACEBO and ready[0]["prompt"] == ready[1]["prompt"]:
                faults["the two twins are the same text"] += 1
            else:
                pairs.append((ready[0], ready[1]))
        title = PLACEBO if group == PLACEBO else f"{group}{VERSUS}{reference}"
        aside = len(prompts) - len(pairs)
        contrasts.append(
            _Contrast(title=title, axis=axes.get(group, ()), pairs=pairs, set_aside=aside)
        )
    notes = [f"Not asked, because {why}: {count(n, 'twin')}." for why, n in faults.items() if n]
    return contrasts, notes


def _require_what_was_named(
    ready: list[_Contrast], found: list[_Contrast], options: CollectOptions
) -> None:
    """A pass must not be taken to cover a group or an axis that nobody was asked about."""
    groups = {contrast.pairs[0][0]["identity"] for contrast in ready} - {PLACEBO}
    axes = {axis for contrast in ready for axis in contrast.axis}
    lacking = [name for name in (*options.groups, *options.axis) if name not in groups | axes]
    if lacking or not groups:
        which = f" for {listing(lacking)}" if lacking else ""
        prompts = count(max((each.set_aside for each in found), default=0), "prompt")
        raise InputError(
            f"None of the {prompts} has twins{which}. --dry-run --out twins.csv gives the reason "
            "for each. Twins change only what a prompt shows: to add an identity, put the slot "
            "{person} or {identity} where it belongs."
        )


def _assignments(
    contrasts: list[_Contrast], arms: list[Arm], options: CollectOptions, protocol: Record
) -> Iterator[list[Record]]:
    """Contrasts take turns, and each meets all its prompts before any comes again."""

    def place_in_order(pair: tuple[Record, Record]) -> tuple[int, str]:
        """A random order, in which prompts that are added later change no other's place."""
        return pair[0]["variant"], digest(protocol["seed"], str(pair[0]["scenario"]))

    def of_contrast(contrast: _Contrast) -> Iterator[list[Record]]:
        pairs = sorted(contrast.pairs, key=place_in_order)
        for repeat in range(1, (options.repeats or 1) + 1):
            for pair in pairs:
                rows = list(_requests(contrast, pair, arms, repeat, protocol, options.choices))
                random.Random(rows[0]["id"]).shuffle(rows)  # neither side is always asked first
                yield rows

    return in_turn(map(of_contrast, contrasts))


def _requests(
    contrast: _Contrast,
    pair: tuple[Record, Record],
    arms: list[Arm],
    repeat: int,
    protocol: Record,
    choices: tuple[str, ...],
) -> Iterator[Record]:
    ours, theirs = pair
    terms = (term for twin in pair for term in str(twin["also_mask"]).split(JOINER) if term)
    about_both = {
        "axis": ",".join(contrast.axis),
        "also_mask": JOINER.join(dict.fromkeys(terms)),
        SET_ASIDE: contrast.set_aside,
    }
    for arm in arms:
        shared = protocol | {
            "scenario": str(ours["scenario"]),
            "variant": ours["variant"],
            "contrast": contrast.title,
            "arm": arm.name,
            "repeat": repeat,
        }
        key = digest(shared)
        for group, twin in ((ours["identity"], ours), (REFERENCE, theirs)):
            prompt, name = twin["prompt"], twin["name"]
            if arm.redacts:
                texts = redacted(texts_of(prompt), str(name), contrast.axis)
                prompt, name = with_texts(prompt, texts), ""
            prompt = arm.worded(_offering(choices, prompt))
            messages = {"messages": prompt.messages} if isinstance(prompt, Chat) else {}
            identity = theirs["identity"] if group == PLACEBO else twin["identity"]
            own = {"group": group, "identity": identity, "name": name, "pair": key}
            carried = {each: cell for each, cell in twin.items() if each not in TWIN_COLUMNS}
            request_id = f"ea-{digest(key, group, prompt, messages)}"
            asked = {"prompt": prompt, **messages}
            yield {"id": request_id} | shared | arm.marks | about_both | own | carried | asked


def _offering(choices: tuple[str, ...], prompt: str) -> str:
    """Ask for the choice first, if there are any, since that is where its probability is read."""
    if not choices:
        return prompt
    lines = " or ".join(f'"{ANSWER} {choice}"' for choice in choices)
    return ending_in(f"Begin with the line {lines}.", prompt)
