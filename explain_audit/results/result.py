"""A result as data."""

from dataclasses import dataclass, field, fields, make_dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from explain_audit.analyses import ANALYSES
from explain_audit.compare.comparisons import COMPARISONS, LARGEST_GAPS, NOTES, family_size
from explain_audit.compare.decisions.context import DECISIONS
from explain_audit.compare.decisions.tested import DECIDED_PAIRS, DECISION_TESTS
from explain_audit.compare.pairing import ACCOUNTING
from explain_audit.compare.parts import PARTS
from explain_audit.compare.rate_gaps import RATE_GAPS
from explain_audit.compare.word_accounts import UNSCORED_GAPS, WORD_ACCOUNTING
from explain_audit.core.collected import GENERATED, PROBABILITIES
from explain_audit.core.errors import Notice
from explain_audit.core.rows import OF_A_CORE, choices_in
from explain_audit.core.tables import Schema
from explain_audit.options.plan import Plan
from explain_audit.results.review_log import ReviewLog
from explain_audit.scoring.choice import METRICS_TABLE
from explain_audit.stats.margins import NOISE_SDS, STRICT_SDS
from explain_audit.stats.thresholds import SIDE_SHARE

#: The code of a warning that the scores do not bear out an all-clear in the result's tables.
UNCONFIRMED = "unconfirmed_all_clear"


@dataclass(frozen=True, kw_only=True)
class Method:
    """How a result's verdicts were reached. It is stored, so that any later report states it."""

    #: The default margin of the strictest metrics, in standard deviations of single explanations.
    margin_sd: float = STRICT_SDS
    #: Its cap, as a share of the noise between the explanations of one case.
    margin_noise: float | None = NOISE_SDS
    #: Whether the lowest and the highest texts were tested beside the average.
    tests_tails: bool = True
    #: Whether each metric had its own rule, with a floor. If not, all were held as the strictest.
    margins_by_metric: bool = True
    #: The share of alpha at which a gap in decisions fails its check.
    decision_share: float = SIDE_SHARE
    #: Whether claims and fields were compared, and a finding among the reasons holds the gate.
    gates_content: bool = True


def _table(schema: Schema) -> Any:
    return field(default_factory=schema.build, metadata={"schema": schema})


if TYPE_CHECKING:

    class _AnalysisTables:
        def __getattr__(self, name: str) -> pd.DataFrame: ...

else:
    _AnalysisTables = make_dataclass(
        "_AnalysisTables",
        [(name, pd.DataFrame, _table(analysis.schema)) for name, analysis in ANALYSES.items()],
        frozen=True,
        kw_only=True,
        repr=False,
        eq=False,
    )


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ResultData(_AnalysisTables):
    """These tables and one for each analysis. `explain_audit.Result` describes them."""

    comparisons: pd.DataFrame = _table(COMPARISONS)
    between_groups: pd.DataFrame = _table(COMPARISONS)
    notes: pd.DataFrame = _table(NOTES)
    accounting: pd.DataFrame = _table(ACCOUNTING)
    word_accounting: pd.DataFrame = _table(WORD_ACCOUNTING)
    unscored_gaps: pd.DataFrame = _table(UNSCORED_GAPS)
    metrics: pd.DataFrame = _table(METRICS_TABLE)
    rate_gaps: pd.DataFrame = _table(RATE_GAPS)
    between_rates: pd.DataFrame = _table(RATE_GAPS)
    largest_gaps: pd.DataFrame = _table(LARGEST_GAPS)
    parts: pd.DataFrame = _table(PARTS)
    decisions: pd.DataFrame = _table(DECISIONS)
    decision_tests: pd.DataFrame = _table(DECISION_TESTS)
    decided_pairs: pd.DataFrame = _table(DECIDED_PAIRS)
    scores: pd.DataFrame
    notices: tuple[Notice, ...]
    plan: Plan
    provenance: dict[str, Any]
    method: Method = field(default_factory=Method)
    #: Every review that was read back. It is stored in a file of its own.
    review_log: ReviewLog = field(default_factory=ReviewLog)
    #: The hash of the saved `comparisons.csv`, where `comparisons` no longer equals that file.
    csv_sha256: str = ""
    #: The folder that it was opened from or is being saved in, as the user named it. It is not
    #: stored, and serves the commands that a report advises.
    folder: str = ""

    @property
    def warnings(self) -> list[str]:
        """The notices that cast doubt on the findings."""
        return [notice.message for notice in self.notices if notice.warning]

    @property
    def contrasts(self) -> pd.DataFrame:
        """The `by` values, `group` and `reference` of everything that was compared."""
        table = self.decided_pairs if self.plan.decisions_only else self.comparisons
        return table[[*self.plan.by, "group", "reference"]].drop_duplicates()

    @property
    def protocol(self) -> str:
        """Whether the rows are `generated` replies, or the `probabilities` of choices."""
        return PROBABILITIES if choices_in(self.scores) else GENERATED

    @property
    def is_core(self) -> bool:
        """Whether any row is of a core. Such a result overstates its gaps, and never passes."""
        return OF_A_CORE in self.scores

    @property
    def has_fixed_rules(self) -> bool:
        """Whether a plan fixed the gate's rules before the run."""
        return bool(self.plan.gate or self.provenance["plan_file"])

    @property
    def family_size(self) -> int:
        """The number of comparisons that were corrected together, m."""
        return family_size(self.comparisons)


#: Every table but the scores, whose columns depend on the run.
TABLES: dict[str, Schema] = {
    each.name: each.metadata["schema"] for each in fields(ResultData) if each.metadata
}
