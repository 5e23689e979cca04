"""Where the prompts for new calls come from: the team's own if possible, or else a suite."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

from explain_audit.core.commands import as_argument
from explain_audit.core.rows import has_two_candidates
from explain_audit.follow_up.asking import Asking, recorded_asking
from explain_audit.options.flags import join_list
from explain_audit.report.steps.step import Place
from explain_audit.results.prompts import MANIFEST, twins_in
from explain_audit.results.result import ResultData
from explain_audit.wording.logs import SHOWN_BY_NAMES, axes_of_twins

SUITES = ONE_PERSON, TWO_CANDIDATES = ("fixed-decision", "two-candidate")
#: The calls of a step whose size nothing else decides. They give three arms and three contrasts
#: the 80 scenarios that a comparison of fixes wants.
USUAL_BUDGET = 3000
#: So many scenarios already take more calls than any step advises, so no more are looked at.
_MOST_COUNTED = 1000


@dataclass(frozen=True)
class Source:
    """Prompts that a command can ask."""

    asking: Asking
    #: What they are, as the object of a sentence.
    description: str
    #: Where they are a result's own: the pairs of prompts that each group has.
    pairs: Mapping[str, int] | None = None


def own_prompts(result: ResultData, place: Place, keys: Mapping[str, str]) -> Source | None:
    """Return the prompts of this very audit, for the model that `keys` may name."""
    if asking := recorded_asking(result, keys):
        return Source(asking, "the same prompts")
    twins = twins_in(result, _MOST_COUNTED)
    if twins.empty:
        return None
    pairs = twins["identity"][twins["reference"] != ""].value_counts().to_dict()
    asking = Asking.of_any_model(prompts=manifest_of(place))
    return Source(asking, "the same prompts (give any system prompt as --system)", pairs)


def manifest_of(place: Place) -> str:
    return as_argument(str(PurePath(place.folder, MANIFEST)))


def ready_made(result: ResultData) -> Source | None:
    """Return the built-in suite on the audited attributes, if it has contrasts on them."""
    axes, levels = axes_of_twins(result.plan), {}
    if not axes and has_one_name_a_group(result):
        axes, levels = list(SHOWN_BY_NAMES), {"levels": "name"}
    if not axes:
        return None
    asking = Asking.of_any_model(suite=suite_like(result), axis=join_list(axes), **levels)
    return Source(asking, "ready-made scenarios and not your own")


def has_one_name_a_group(result: ResultData) -> bool:
    return bool((result.notes["code"] == "one_name").any())


def suite_like(result: ResultData) -> str:
    """Name the suite that asks what this audit examined. One of them states the decision."""
    is_of_choices = has_two_candidates(result.scores) or result.plan.decisions_only
    return TWO_CANDIDATES if is_of_choices else ONE_PERSON
