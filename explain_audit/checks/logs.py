"""The outcome of a log without twins. It is always open, and no rule or waiver changes that."""

from collections.abc import Iterator
from dataclasses import dataclass

from explain_audit.checks.check import Check, Kind
from explain_audit.checks.outcome import GateOutcome
from explain_audit.checks.size import Advice
from explain_audit.core.tables import records
from explain_audit.read.columns.twins import NOT_TWINS
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import contrast_name, count
from explain_audit.wording.gaps import measures
from explain_audit.wording.logs import DIFFERS, ONLY_SUSPICION, files_of, hidden_factor, twins_step
from explain_audit.wording.terminal import paragraph, section

NO_TWINS = Kind("twins", "the rows are not twins")
SUSPICION = Kind("a suspicion", "a gap remains after adjusting")

_NO_ADVICE = Advice(
    size=None,
    unit="row",
    now=(0, 0),
    looks_left=0,
    counts_looks=False,
    is_short=False,
    of_both_runs=False,
)


@dataclass(frozen=True, kw_only=True, repr=False)
class LogOutcome(GateOutcome):
    """What `gate` says of a log."""

    #: What to do instead, and the command that does it; the command is blank without prompts.
    next_step: tuple[str, str]

    def summary(self) -> str:
        """The outcome as plain text."""
        sentence, command = self.next_step
        headline = "NOT PASSED (exit 3): rows without twins never pass, whatever the rules."
        suspicions = [str(check) for check in self.checks if check.kind is SUSPICION]
        blocks = [
            "\n".join(map(paragraph, [headline, ONLY_SUSPICION, self.scope])),
            section("Suspicions", suspicions),
            section("Warnings", self.warnings),
            f"{paragraph(sentence)}\n  {command}".rstrip(),
        ]
        return "\n\n".join(filter(None, blocks))


def log_outcome(result: ResultData) -> LogOutcome:
    """Make the checks of a log: that it has no twins, and one for each gap that remains."""
    step = twins_step(result.plan, files_of(result.provenance["inputs"], result.plan))
    causes = [notice.message for notice in result.notices if notice.code == NOT_TWINS]
    no_twins = Check(
        name="twins",
        kind=NO_TWINS,
        outcome="open",
        note=" ".join([*causes, ONLY_SUSPICION]),
        remedy=" ".join(step).strip(),
    )
    suspicions = list(_suspicions(result))
    tests = count(len(result.comparisons), "comparison")
    return LogOutcome(
        checks=(no_twins, *suspicions),
        by=result.plan.by,
        scope=f"A gap remains after adjusting in {len(suspicions):,} of {tests}.",
        advice=_NO_ADVICE,
        waivers=(),
        has_baseline=False,
        warnings=tuple(result.warnings),
        not_compared="",
        left_open=(),
        next_step=step,
    )


def _suspicions(result: ResultData) -> Iterator[Check]:
    table, by, by_name = result.comparisons, result.plan.by, measures(result.metrics)
    for row in records(table[table["verdict"] == DIFFERS]):
        measure = by_name[row["metric"]]
        yield Check(
            subject=contrast_name(row, by),
            keys={key: row[key] for key in (*by, "group", "reference")},
            name=row["metric"],
            kind=SUSPICION,
            outcome="open",
            note=f"After adjusting, the gap in {measure.name} ({measure.short_unit}) is "
            f"{measure.figures(row).with_interval(row)}. {hidden_factor(row)}",
            remedy="Test it on twins.",
            metric=row["metric"],
            row=row,
        )
