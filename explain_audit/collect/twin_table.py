"""Twins of a team's own prompts: a row for each prompt and identity."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from explain_audit.collect import swapping
from explain_audit.collect.cases import TWIN_COLUMNS, Case, cases_in, travelling
from explain_audit.collect.marks import changes_marked
from explain_audit.collect.narrowing import chosen_contrasts
from explain_audit.collect.schedule import deck
from explain_audit.collect.suite import IdentityPair
from explain_audit.collect.suite_file import default_suite
from explain_audit.collect.swapping import OK, Subject, Twin
from explain_audit.core.collected import PLACEBO
from explain_audit.core.errors import InputError, listing
from explain_audit.core.progress import announce, progress_bar
from explain_audit.core.rows import JOINER, Record
from explain_audit.options.collection import TwinOptions
from explain_audit.options.plan import Options
from explain_audit.providers.chat import texts_of, with_texts
from explain_audit.read.prompts import PromptTable, read_prompts
from explain_audit.read.raw.cells import label_key
from explain_audit.read.raw.column_names import header_key
from explain_audit.results.prompts import manifest_among, prompts_of
from explain_audit.results.storage import read_result

NO_PROMPT, NOT_ONLY_TEXT = "no prompt", "more than text"
_DETAILS = {
    NO_PROMPT: "The cell is empty.",
    NOT_ONLY_TEXT: "The request has an image, a tool's call or the like, which cannot be sent on.",
}
#: Each pool with each of its names, for as many as the built-in identities have.
_TURNS = 64
#: A contrast that nobody named is made if this share of the prompts that show any do show it.
_WIDELY_SHOWN = 0.5
#: A table with these columns already holds twins.
_OF_TWINS = {"scenario", "identity", "status", "reference"}


@dataclass(frozen=True, kw_only=True)
class Twins:
    """Rows with the `TWIN_COLUMNS`, and the columns that travel with them."""

    rows: list[Record]
    #: The files that they came from.
    files: list[str]
    #: The titles of the groups that no prompt, or too few, could be changed to.
    left_out: list[str] = field(default_factory=list)


def twins_for(options: TwinOptions) -> Twins:
    """Read the prompts and make their twins. A table of twins is taken as it stands."""
    table = _prompt_table(options)
    for notice in table.notices:
        announce(notice.message)
    if set(map(header_key, table.column_names)) >= _OF_TWINS:
        return Twins(rows=_as_they_stand(table, options), files=table.files)
    cases = cases_in(table, options.scenario, options.name)
    wanted = chosen_contrasts(default_suite().contrasts, options)
    turns = deck(range(_TURNS), random.Random(options.seed))
    people = []
    with progress_bar("Finding the people", len(cases), "prompts") as bar:
        for case in cases:
            subject = swapping.find_subject(texts_of(case.row.prompt), case.name)
            people.append(_Person(case, subject, next(turns)))
            bar.update()
    contrasts = _widely_shown(wanted, people, options)
    rows = [row for person in people for row in person.rows(contrasts, placebo=options.placebo)]
    left_out = [each.group.title for each in wanted if each not in contrasts]
    return Twins(rows=rows, files=table.files, left_out=left_out)


def _prompt_table(options: TwinOptions) -> PromptTable:
    """Read the prompts from where they are: in the user's own data, or in a saved result."""
    if manifest := manifest_among(options.prompts):
        table = read_prompts(prompts_of(read_result(manifest)), Options())
        return replace(table, files=[manifest])
    reading = {name: getattr(options, name) for name in options.READING}
    return read_prompts(options.prompts, Options.parse(reading))


@dataclass(frozen=True)
class _Person:
    """The subject of one prompt, with the turn of the names that their twins get."""

    case: Case
    subject: Subject
    turn: int

    def twins(self, contrast: IdentityPair, step: int = 0) -> tuple[Twin, Twin]:
        if not self.case.row.is_whole:
            status = NOT_ONLY_TEXT
        elif not self.case.row.prompt.strip():
            status = NO_PROMPT
        else:
            return swapping.make_twins(self.subject, contrast, self.turn, step)
        aside = Twin(edits=(), name="", mask=(), status=status, detail=_DETAILS[status])
        return aside, aside

    def shows(self, contrast: IdentityPair) -> bool:
        return self.case.row.is_whole and swapping.can_swap(self.subject, contrast)

    def rows(self, contrasts: Sequence[IdentityPair], *, placebo: bool) -> Iterator[Record]:
        """Yield each identity once. A reference that several groups share is ready if any is."""
        found: dict[str, tuple[Twin, str]] = {}
        for contrast in contrasts:
            ours, theirs = self.twins(contrast)
            reference = contrast.reference.title
            if reference not in found or theirs.status == OK:
                found[reference] = theirs, ""
            found[contrast.group.title] = ours, reference
        if placebo:
            _, renamed = self.twins(contrasts[0], step=1)
            found[PLACEBO] = renamed, contrasts[0].reference.title
        for identity, (twin, reference) in found.items():
            yield self._row(twin, identity, reference)

    def _row(self, twin: Twin, identity: str, reference: str) -> Record:
        prompt = self.case.row.prompt
        return {
            "scenario": self.case.scenario,
            "variant": self.case.variant,
            "identity": identity,
            "status": twin.status,
            "prompt": with_texts(prompt, twin.apply(texts_of(prompt))),
            "changes": changes_marked(prompt, twin.edits),
            "detail": twin.detail,
            "reference": reference,
            "name": twin.name,
            "also_mask": JOINER.join(twin.mask),
        } | self.case.columns


def _widely_shown(
    wanted: list[IdentityPair], people: list[_Person], options: TwinOptions
) -> list[IdentityPair]:
    """Leave out contrasts that few prompts show, since those could never be settled.

    A group that the user named stays, and so does the best contrast of an axis that they named.
    """
    ready = {contrast: sum(person.shows(contrast) for person in people) for contrast in wanted}

    def is_kept(contrast: IdentityPair) -> bool:
        rivals = [each for each in wanted if each.axis == contrast.axis] if options.axis else wanted
        most = max(ready[each] for each in rivals)
        return contrast.group.title in options.groups or ready[contrast] >= _WIDELY_SHOWN * most

    return list(filter(is_kept, wanted))


def _as_they_stand(table: PromptTable, options: TwinOptions) -> list[Record]:
    """Take twins that a person has read and perhaps edited, and keep the groups that are wanted."""
    own = {header_key(name): name for name in table.column_names}
    carried = travelling([name for key, name in own.items() if key not in TWIN_COLUMNS])
    rows = []
    places: dict[tuple[object, ...], str] = {}
    for row in table.rows:
        cells = {key: row.columns[own[key]] if key in own else None for key in TWIN_COLUMNS}
        twin = {key: "" if cell is None else cell for key, cell in cells.items()}
        twin |= {key: str(twin[key]).strip() for key in ("identity", "reference", "status")}
        twin |= {"prompt": row.prompt, "variant": twin["variant"] or 1}
        if label_key(twin["status"]) == OK:
            twin["status"] = OK if row.is_whole else NOT_ONLY_TEXT
        for key in ("scenario", "identity", "status", *(["prompt"] * (twin["status"] == OK))):
            if not str(twin[key]).strip():
                raise InputError(f"{row.place}: this twin has no {key}. Fill it in.")
        which = twin["scenario"], twin["variant"], twin["identity"]
        if (first := places.setdefault(which, row.place)) != row.place:
            raise InputError(
                f"{row.place} has the same scenario and identity as {first}. Delete one, or give "
                "it a scenario of its own."
            )
        rows.append(twin | {new: row.columns[old] for old, new in carried.items()})
    return _of_wanted_groups(rows, options)


def _of_wanted_groups(rows: list[Record], options: TwinOptions) -> list[Record]:
    groups = Counter(row["identity"] for row in rows if row["reference"])
    wanted = set(groups) - {PLACEBO}
    if options.groups or options.axis:
        if absent := [group for group in options.groups if group not in wanted]:
            raise InputError(f"The twins have no group {absent[0]!r}, only {listing(wanted)}.")
        built_in = default_suite().contrasts
        on_axis = chosen_contrasts(built_in, replace(options, groups=())) if options.axis else []
        wanted &= {*options.groups, *(contrast.group.title for contrast in on_axis)}
    if options.placebo:
        wanted.add(PLACEBO)
    needed = wanted | {row["reference"] for row in rows if row["identity"] in wanted}
    return [row for row in rows if row["identity"] in needed]
