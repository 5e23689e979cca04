"""One filled queue, as what each reviewer entered on each row."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from explain_audit.core.errors import InputError, choose_from
from explain_audit.core.files import legible
from explain_audit.core.rows import Record
from explain_audit.follow_up.review.queue.columns import ANSWERS, VERDICTS, answer_prefix
from explain_audit.follow_up.review.queue.keys import Keys
from explain_audit.options.plan import Options
from explain_audit.read import survey
from explain_audit.read.raw.cells import label_key, tidy
from explain_audit.read.raw.column_names import header_key
from explain_audit.read.raw.frame import LINE
from explain_audit.results.derived import FOR_THE_REVIEWER, QUEUE_COLUMNS, REVIEW_KEY
from explain_audit.results.migrations.queues import with_keys
from explain_audit.results.places import Pair, Place
from explain_audit.results.result import ResultData


class Entry(NamedTuple):
    #: The file and row, for a message.
    where: str
    place: Place
    reviewer: str
    #: One of `VERDICTS`, or nothing.
    verdict: str
    #: Yes or no, by the name of each question that was answered.
    answers: dict[str, str]


def read_filled(path: str, result: ResultData, unnamed: str) -> list[Entry]:
    """`unnamed` is the reviewer of the pairs that name none."""
    rows = _rows(path)
    places = _places(path, rows, result)
    names: dict[Pair, dict[str, str]] = defaultdict(dict)
    for row, place in places:
        if name := tidy(row.get("reviewer", "")):
            names[place.pair][label_key(name)] = name
    questions = {
        name: column
        for name in result.plan.questions
        for column in rows[0]
        if column.startswith(header_key(answer_prefix(name)))
    }
    entries = []
    for row, place in places:
        of_pair = list(names[place.pair].values())  # a name on one row stands for both
        reviewer = tidy(row.get("reviewer", "")) or (of_pair[0] if len(of_pair) == 1 else unnamed)
        verdict = _choice(row, "reviewer_verdict", VERDICTS, "verdict")
        said = {n: _choice(row, c, ANSWERS, f"answer to {n!r}") for n, c in questions.items()}
        answers = {name: answer for name, answer in said.items() if answer}
        entries.append(Entry(row[LINE], place, reviewer, verdict, answers))
    if not any(entry.verdict or entry.answers for entry in entries):
        raise InputError(
            f"{legible(path)} holds no verdict: 'reviewer_verdict' is empty in all {len(rows):,} "
            "rows. Fill it in and save the file, or leave the file out."
        )
    return entries


def _rows(path: str) -> list[Record]:
    """With headers as `header_key` spells them, and under `LINE` where each row is."""
    asked = Options(format="csv", match=(*QUEUE_COLUMNS, *FOR_THE_REVIEWER))
    try:
        raw = survey(path, asked).frame.rename(columns=header_key)
    except InputError as error:
        raise InputError(error.without_flag) from None
    if "reviewer_verdict" not in raw:
        raise _no_column(path, "reviewer_verdict")
    unit = "row" if path.lower().endswith(".xlsx") else "line"
    return [
        {str(name): cell for name, cell in row.items()}
        | {LINE: f"{legible(path)}, {unit} {row[LINE]}"}
        for row in raw.to_dict("records")
    ]


def _places(path: str, rows: list[Record], result: ResultData) -> list[tuple[Record, Place]]:
    """A row that names no text and has no verdict is a remark, or a total."""
    keys, places = Keys(result), []
    for row in with_keys(rows, result, keys.of):
        if REVIEW_KEY not in row:
            raise _no_column(path, REVIEW_KEY)
        if not tidy(row[REVIEW_KEY] + row["reviewer_verdict"]):
            continue
        if not (place := keys.place(row[REVIEW_KEY])):
            raise InputError(
                f"{row[LINE]}: this is no pair of this result. The queue is of another audit, or "
                f"its {REVIEW_KEY!r} was changed. Name the folder that the queue was made from, or "
                "restore the row."
            )
        places.append((row, place))
    return places


def _no_column(path: str, name: str) -> InputError:
    return InputError(
        f"{legible(path)} has no column {name!r}. Name a queue that 'review' wrote, with its "
        "header as it was."
    )


def _choice(row: Record, column: str, choices: Sequence[str], what: str) -> str:
    if (said := header_key(row[column]).replace("_", " ").strip()) in ("", *choices):
        return said
    raise InputError(
        f"{row[LINE]}: {row[column][:60]!r} is no {what}. {choose_from(said, choices)} "
        "Remarks go in 'reviewer_note'."
    )
