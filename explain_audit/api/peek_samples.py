"""A few replies as they are stored, beside the masked text that will be scored."""

from collections.abc import Iterator
from dataclasses import dataclass

from explain_audit.core.rows import SCORED, worst_status
from explain_audit.core.words import EXPLANATION
from explain_audit.read import Table
from explain_audit.scoring.engine import decided_rows
from explain_audit.text import prepare
from explain_audit.text.mask import row_masking
from explain_audit.wording.figures import printable
from explain_audit.wording.terminal import wrap

_USUAL, _MOST = 3, 5
#: The characters that are shown of a long text's start and of its end.
_START, _END = 260, 110


@dataclass(frozen=True, kw_only=True)
class Sample:
    source: str
    line: int
    group: str
    decision: str
    status: str
    stored: str
    #: Masked, one sentence to a line; nothing unless the status is scored.
    scored: str
    #: Words by cause.
    set_aside: dict[str, int]


def samples_of(table: Table) -> list[Sample]:
    """One of each shape comes first: which causes took words from it, and its status."""
    kept = (row for row in table.samples if table.frame["set_aside"].iloc[row] == "")
    found = [_sample(table, row) for row in kept]
    shapes = {(each.status, *each.set_aside): each for each in reversed(found)}
    chosen = [each for each in found if each in shapes.values()][:_MOST]
    others = sorted(found, key=lambda each: each.group in {own.group for own in chosen})
    return chosen + [each for each in others if each not in chosen][: max(_USUAL - len(chosen), 0)]


def _sample(table: Table, position: int) -> Sample:
    row = {name: column.iloc[position] for name, column in table.frame.items()}
    words = table.words.iloc[position].drop(EXPLANATION)
    status, text = row["status"], ""
    if status in SCORED:
        masking = row_masking(table.plan, row["name"], row["also_mask"])
        decided = bool(decided_rows(table.frame[["decision"]].iloc[[position]], table.plan)[0])
        prepared = prepare(row["rationale"], masking, decided=decided)
        status, text = worst_status(status, prepared.status), prepared.text
    return Sample(
        **{name: row[name] for name in ("source", "group", "decision")},
        line=int(row["line"]),
        status=status,
        stored=table.samples[position],
        scored=text,
        set_aside={cause: int(count) for cause, count in words.items() if count},
    )


def sample_lines(sample: Sample) -> Iterator[str]:
    labels = [f"{name} {getattr(sample, name)!r}" for name in ("group", "decision")]
    labels = [label for label in labels if not label.endswith(" ''")]
    place = f"{sample.source}, line {sample.line}"
    yield from wrap(printable(f"{place}: {', '.join([*labels, sample.status])}"), "  ")
    yield from wrap(_shown(sample.stored), "    stored: ")
    yield from wrap(_shown(sample.scored) or "nothing", "    scored: ")
    if causes := ", ".join(f"{count:,} {cause}" for cause, count in sample.set_aside.items()):
        yield from wrap(causes, "    words set aside: ")


def _shown(text: str) -> str:
    text = " ".join(text.split())
    return printable(text if len(text) <= _START + _END else f"{text[:_START]} […] {text[-_END:]}")
