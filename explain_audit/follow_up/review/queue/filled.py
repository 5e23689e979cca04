"""One filled queue, as what each reviewer entered for each pair."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from explain_audit.core.errors import InputError, choose_from
from explain_audit.core.files import legible
from explain_audit.core.rows import Record
from explain_audit.follow_up.review.queue.columns import answer_prefix, question_id
from explain_audit.follow_up.review.queue.sheets import Sheet, read_sheets
from explain_audit.options.plan import Plan
from explain_audit.read.raw.cells import label_key, tidy
from explain_audit.read.raw.column_names import header_key
from explain_audit.read.raw.frame import LINE
from explain_audit.results.derived import ACCEPTS
from explain_audit.results.result import ResultData
from explain_audit.results.review_log import ANSWERS, VERDICTS, YES, Answer, Judgement
from explain_audit.results.reviewed.keys import Ticket

Rows = list[tuple[Record, Ticket]]


class Filled(NamedTuple):
    """What a file holds."""

    #: Each with the file and row where it stands. A pair that was left blank has no reviewer.
    judgements: list[tuple[str, Judgement]]
    blind: bool
    #: Where the notes stand that belong to no pair.
    loose_notes: list[str]
    #: Whether the name of the file had to stand in for that of a reviewer.
    is_unsigned: bool


def read_filled(path: str, result: ResultData, unnamed: str) -> Filled:
    """Read a queue. `unnamed` is the reviewer of a sheet that names none."""
    sheets = read_sheets(path, result)
    rows = [row for sheet in sheets for row in sheet.rows]
    found = [each for sheet in sheets for each in _of_a_sheet(sheet, result.plan, unnamed)]
    if all(judgement.is_blank for _, judgement in found):
        raise InputError(
            f"{legible(path)} holds no verdict: 'reviewer_verdict' is empty in all {len(rows):,} "
            "rows. Fill it in and save the file, or leave the file out. To take back an earlier "
            "review, use --withdraw with the reviewer's name."
        )
    signed = {label_key(name) for sheet in sheets for name in (sheet.name, *_names(sheet.rows))}
    return Filled(
        judgements=found,
        blind=all(ticket.blind for _, ticket in rows),
        loose_notes=[where for sheet in sheets for where in sheet.loose_notes],
        is_unsigned=any(j.reviewer and label_key(j.reviewer) not in signed for _, j in found),
    )


def _names(rows: Rows) -> list[str]:
    names = (tidy(row.get("reviewer", "")) for row, _ in rows)
    return list({label_key(name): name for name in names if name}.values())


def _of_a_sheet(sheet: Sheet, plan: Plan, unnamed: str) -> Iterator[tuple[str, Judgement]]:
    """A name on one row stands for its pair, and the only name on a sheet for the whole sheet."""
    pairs: dict[object, Rows] = defaultdict(list)
    for row, ticket in sheet.rows:
        pairs[ticket.pair, ticket.findings].append((row, ticket))
    on_the_sheet = _names(sheet.rows)
    usual = on_the_sheet[0] if len(on_the_sheet) == 1 else sheet.name or unnamed
    for rows in pairs.values():
        on_the_pair = _names(rows)
        by_reviewer: dict[str, Rows] = defaultdict(list)
        names = {label_key(name): name for name in (usual, *on_the_pair)}
        for row, ticket in rows:
            [name] = _names([(row, ticket)]) or (on_the_pair if len(on_the_pair) == 1 else [usual])
            by_reviewer[label_key(name)].append((row, ticket))
        for key, own in by_reviewer.items():
            has_signed = key in map(label_key, (*on_the_pair, sheet.name))
            yield from _of_a_pair(own, plan, names[key], has_signed=has_signed)


def _of_a_pair(
    rows: Rows, plan: Plan, reviewer: str, *, has_signed: bool
) -> Iterator[tuple[str, Judgement]]:
    """Read one reviewer's rows of one pair, as a judgement for each of the pair's findings."""
    notes = (tidy(row.get("reviewer_note", "")) for row, _ in rows)
    entered: dict[str, Any] = {
        "verdict": _agreed(rows, "reviewer_verdict", VERDICTS, "verdict"),
        "accepts": _agreed(rows, ACCEPTS, ANSWERS, f"answer to {ACCEPTS!r}"),
        "note": " ".join(dict.fromkeys(filter(None, notes))),
        "answers": tuple(_answers(rows, plan)),
    }
    first, ticket = rows[0]
    if entered["accepts"] == YES and not has_signed:
        raise InputError(
            f"{first[LINE]}: pair {ticket.number} accepts its finding, but does not say who does. "
            "Write the name in that pair's 'reviewer'."
        )
    for finding in ticket.findings or ("",):
        judgement = Judgement(
            reviewer=reviewer if any(entered.values()) else "",
            pair=ticket.pair,
            finding=finding,
            number=ticket.number,
            **entered,
        )
        yield first[LINE], judgement


def _answers(rows: Rows, plan: Plan) -> Iterator[Answer]:
    for name in plan.questions:
        columns = [each for each in rows[0][0] if each.startswith(header_key(answer_prefix(name)))]
        for text in sorted({ticket.text for _, ticket in rows}) if columns else ():
            own = [(row, ticket) for row, ticket in rows if ticket.text == text]
            if answer := _agreed(own, columns[0], ANSWERS, f"answer to {name!r}"):
                yield Answer(text, question_id(plan, name), answer)


def _agreed(rows: Rows, column: str, choices: Sequence[str], what: str) -> str:
    """Give the one choice that the rows have in a column, or nothing if they are all blank."""
    first, where = "", ""
    for row, _ in rows:
        said = _choice(row, column, choices, what)
        if said and first and said != first:
            raise InputError(
                f"{row[LINE]}: the {what} is {said!r}, but {first!r} in {where}. Keep one or, if "
                "two people gave them, name each in 'reviewer'."
            )
        if said and not first:
            first, where = said, row[LINE]
    return first


def _choice(row: Record, column: str, choices: Sequence[str], what: str) -> str:
    cell = row.get(column, "")
    if (said := header_key(cell).replace("_", " ").strip()) in ("", *choices):
        return said
    raise InputError(
        f"{row[LINE]}: {cell[:60]!r} is no {what}. {choose_from(said, choices)} "
        "Remarks go in 'reviewer_note'."
    )
