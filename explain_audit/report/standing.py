"""How each comparison stands once its checks are taken into account."""

from collections.abc import Container
from functools import cached_property

import pandas as pd

from explain_audit.checks import checks_of
from explain_audit.checks.check import Check
from explain_audit.checks.evidence import FIXED
from explain_audit.checks.explanations import BETWEEN, CUT_OFF, OF_A_METRIC
from explain_audit.checks.outcome import GateOutcome
from explain_audit.checks.scope import Scope
from explain_audit.compare import cautions
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import among
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.options.gate_rules import GateRules
from explain_audit.report.verdicts import Contrast, worst
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.stats.verdict import CLEARED, VERDICTS
from explain_audit.wording.figures import Row
from explain_audit.wording.gaps import measures

#: In the tally, a disparity in a metric that is made of others, one of which has it too.
REPEATED = "repeated"
#: It stands for the verdict of a finding that no check judges.
NOT_GATED = "not gated"


class Standing:
    def __init__(self, result: ResultData, outcome: GateOutcome) -> None:
        self.result, self.outcome, self.naming = result, outcome, Naming(result)
        self.by, self.keys = self.naming.by, [*result.plan.by, "group", "reference"]
        #: The columns that tell one contrast's metric from all others.
        self.of_cell = [*self.keys, "metric"]
        self.measures, self.comparisons = measures(result.metrics), result.comparisons
        #: The checks of every metric, also of those that the plan does not gate.
        self.checks = outcome.checks
        if GateRules.parse(result.plan.gate).metrics:
            self.checks = tuple(checks_of(Scope(result, GateRules())))
        #: The comparisons over all decisions, marked with any finding or check that did not pass.
        self.standing = self._standing()
        self.contrasts = self.standing[self.keys].drop_duplicates()

    def _standing(self) -> pd.DataFrame:
        table, parts, cell = self.comparisons, self.result.parts, self.of_cell
        pooled = table[table["decision"] == POOLED]
        doubts = [
            {**check.keys, "metric": metric}
            for check in self.checks
            if check.outcome != "pass"
            for metric in self._metrics_in_doubt(check)
        ]
        is_open = among(pooled, pd.DataFrame(doubts, columns=cell), cell)
        verdict = pooled["verdict"].mask(is_open & pooled["verdict"].isin(CLEARED), "inconclusive")
        found = pd.concat([each[each["verdict"] == "disparity"][cell] for each in (table, parts)])
        return pooled.assign(verdict=verdict.mask(among(pooled, found, cell), "disparity"))

    def _metrics_in_doubt(self, check: Check) -> list[str]:
        """The metrics on which no gap is shown to be small while this check has not passed."""
        if check.kind in OF_A_METRIC:
            return [check.metric]
        if check.kind is CUT_OFF:
            return cautions.of_length(list(self.measures))
        return list(self.measures) if check.kind is FIXED else []

    def are(self, verdicts: tuple[str, ...]) -> pd.Series:
        return self.standing["verdict"].isin(verdicts)

    def contrast_of(self, row: Row) -> Contrast:
        return tuple(row[key] for key in self.keys)

    def cell_of(self, row: Row) -> tuple[str, ...]:
        return tuple(row[key] for key in self.of_cell)

    @cached_property
    def _gated(self) -> dict[tuple[str, ...], list[str]]:
        outcomes: dict[tuple[str, ...], list[str]] = {}
        for check in self.outcome.checks:
            if check.row and check.kind in (*OF_A_METRIC, BETWEEN):
                outcomes.setdefault(self.cell_of(check.row), []).append(check.outcome)
        return outcomes

    def verdict_of(self, row: Row) -> str:
        """The worst outcome among the checks of a row's metric, for its contrast."""
        if not (outcomes := self._gated.get(self.cell_of(row))):
            return NOT_GATED
        is_in_doubt = worst(outcomes) == "pass" and row["verdict"] not in CLEARED
        return "open" if is_in_doubt else worst(outcomes)

    def made_of(self, metric: str) -> tuple[str, ...]:
        """The metrics that a built-in one restates."""
        is_built_in = self.measures[metric].dimension != CUSTOM and metric in CATALOGUE
        return CATALOGUE[metric].parts if is_built_in else ()

    @cached_property
    def results(self) -> pd.Series:
        """For each row of `standing`, its verdict, or `REPEATED` if it restates a finding."""
        rows, results = self.standing, self.standing["verdict"]
        found = rows[results == "disparity"]
        for metric in filter(self.made_of, self.measures):
            in_a_part = among(rows, found[found["metric"].isin(self.made_of(metric))], self.keys)
            repeats = (rows["metric"] == metric) & (results == "disparity") & in_a_part
            results = results.mask(repeats, REPEATED)
        return results

    @cached_property
    def tally(self) -> dict[str, int]:
        """It adds up to the contrasts times the metrics, and its disparities are the findings."""
        counts = self.results.value_counts()
        return {name: int(counts.get(name, 0)) for name in (VERDICTS[0], REPEATED, *VERDICTS[1:])}

    @cached_property
    def _notes(self) -> dict[str, dict[str, str]]:
        notes: dict[str, dict[str, str]] = {"": {}}
        for note, code, sentence in self.result.notes.itertuples(index=False):
            notes.setdefault(note, {})[code] = sentence
        return notes

    def note(self, note: str, without: Container[str] = ()) -> list[str]:
        """The sentences of a comparison's note, but for those with some codes."""
        coded = self._notes.get(note, {"": note})
        return [sentence for code, sentence in coded.items() if code not in without]

    def has_code(self, note: str, code: str) -> bool:
        return code in self._notes.get(note, ())
