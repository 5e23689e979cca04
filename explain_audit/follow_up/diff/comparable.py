"""Whether two results were measured with the same instrument."""

from collections.abc import Iterator, Sequence
from typing import Any

from explain_audit.core.errors import InputError, listing
from explain_audit.follow_up.saved import chosen_metrics
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.options.plan import OPT_IN_AXES
from explain_audit.options.questions import name_of
from explain_audit.results.result import ResultData
from explain_audit.scoring.versions import model_name
from explain_audit.text import TEXT_PACKAGES


def check_protocols(old: ResultData, new: ResultData) -> None:
    """Raise InputError if one result is of probabilities, and the other of generated replies."""
    if old.protocol != new.protocol:
        raise InputError(
            f"The earlier result's protocol is {old.protocol!r}, and the later one's is "
            f"{new.protocol!r}. A gap can have opposite signs under the two, so they are never "
            "compared. Collect both with the same --protocol."
        )


def shared_metrics(
    old: ResultData, new: ResultData, metrics: str | Sequence[str] | None
) -> list[str]:
    """The metrics to follow."""
    in_both = [name for name in _compared(old) if name in _compared(new)]
    if not (in_both or old.plan.decisions_only or new.plan.decisions_only):
        raise InputError(
            f"The results share no metric: the old has {listing(_compared(old))} and the new "
            f"{listing(_compared(new))}. Run both with the same metrics."
        )
    return chosen_metrics(metrics, in_both)


def scoring_differs(old: ResultData, new: ResultData, metrics: list[str]) -> bool:
    lists = [
        (made["masking_lexicons"], [made["lexicons"].get(name) for name in metrics])
        for made in (old.provenance, new.provenance)
    ]
    return lists[0] != lists[1] or _code_differs(old, new, metrics)


def check_instruments(
    old: ResultData, new: ResultData, metrics: list[str], *, with_added: bool
) -> None:
    """Raises InputError, with every reason, if they were scored unalike."""
    before, after = (_instrument(result, metrics, with_added) for result in (old, new))
    differences = [
        f"{part} was {before.get(part) or 'none'} and is now {after.get(part) or 'none'}"
        for part in before | after
        if before.get(part) != after.get(part)
    ]
    if differences:
        raise InputError(
            "These results cannot be compared, since a change could come from the scoring rather "
            f"than the model: {'; '.join(differences)}. Run both again with the same options and "
            "release, or name only unaffected metrics with --metrics."
        )


def _compared(result: ResultData) -> list[str]:
    return result.metrics["metric"].tolist()


def _instrument(result: ResultData, metrics: list[str], with_added: bool) -> dict[str, str]:
    """All that these metrics' gaps depend on besides the texts, by the name a message uses."""
    plan, provenance = result.plan, result.provenance
    counted = {*metrics, *(_own_metrics(result) if with_added else ())}
    built_in = [CATALOGUE[name] for name in metrics if name in CATALOGUE]
    counted |= {part for metric in built_in for part in metric.parts}
    parts = {
        "the reference group": repr(plan.reference),
        "the scope": plan.scope,
        "the cluster": listing(plan.cluster),
    }
    if not metrics:
        return parts
    parts |= {
        "the list of extra masked terms": listing(sorted(plan.mask), limit=len(plan.mask)),
        "the masking of age and disability": listing(sorted({*plan.axis} & {*OPT_IN_AXES})),
        "the masking of each person's name": "on" if (result.scores["name"] != "").any() else "off",
    }
    for name, version in provenance["masking_lexicons"].items():
        parts[f"the masking lexicon {name!r}"] = version
    for name, version in provenance["lexicons"].items():
        if name in counted:
            parts[f"the lexicon of {name!r}"] = version
    purposes = {metric.embeds for metric in built_in}
    if embedding := provenance["embedding_model"]:
        if "sentences" in purposes:
            parts["the embedding model"] = model_name(embedding)
        if "depth" in purposes:
            parts["depth's embedding model"] = embedding.get("of_depth") or model_name(embedding)
    # A metric whose unit changed between releases counts something else.
    for name, unit in zip(result.metrics["metric"], result.metrics["unit"], strict=True):
        if name in metrics:
            parts[f"the unit of {name!r}"] = repr(unit)
    for name in plan.questions.keys() & metrics:
        parts[f"the question {name!r}"] = repr(plan.questions[name])
        parts["the judge"] = repr(name_of(plan.judge))
        parts["the judge's version"] = str(plan.judge_options.get("version", ""))
    for metric in built_in:
        parts |= metric.settings(plan)
    return parts


def _own_metrics(result: ResultData) -> list[str]:
    return result.metrics["metric"][result.metrics["dimension"] == CUSTOM].tolist()


def warnings(
    old: ResultData, new: ResultData, metrics: list[str], *, chosen: bool
) -> Iterator[str]:
    """Differences that need not spoil the comparison."""
    if _code_differs(old, new, metrics):
        releases = [result.provenance["packages"]["explain-audit"] for result in (old, new)]
        yield (
            f"The scoring code or its libraries differ (releases {' and '.join(releases)}), which "
            "may itself move the scores. Run the old data again to rule that out."
        )
    if not chosen and (lone := sorted({*_compared(old)} ^ {*_compared(new)})):
        yield f"Only one of the results has {listing(lone)}, which were left out."
    recorded = {*old.provenance["lexicons"], *old.plan.questions, *old.plan.score_columns}
    if functions := [m for m in _own_metrics(old) if m in metrics and m not in recorded]:
        yield f"Nothing shows whether your own functions {listing(functions)} stayed the same."
    if columns := [name for name in old.plan.score_columns if name in metrics]:
        yield f"Nothing shows whether the columns {listing(columns)} were graded alike."
    if old.plan.no_text and old.plan.mask:
        yield "Without text, only the number of extra masked terms is known to be the same."
    if bool(old.plan.decision) != bool(new.plan.decision):
        yield "Only one of the results has decisions, so their rows were paired differently."
    if _settings(old) != _settings(new):
        yield (
            "The results pool different settings ('match' columns or their values), which may "
            "itself move a gap."
        )


def _code_differs(old: ResultData, new: ResultData, metrics: list[str]) -> bool:
    if not metrics:
        return False
    own = [package for name in metrics if name in CATALOGUE for package in CATALOGUE[name].packages]

    def versions(made: dict[str, Any]) -> list[object]:
        of_metrics = [made["metric_versions"][name] for name in metrics]
        return [
            made["text_version"],
            of_metrics,
            *map(made["packages"].get, (*TEXT_PACKAGES, *own)),
        ]

    before, after = old.provenance, new.provenance
    hashes = {before["scoring_code"], after["scoring_code"]} - {None}
    # Two hashes can be compared only if they were taken of the same metrics.
    other_hash = before["metric_versions"] == after["metric_versions"] and len(hashes) > 1
    return other_hash or versions(before) != versions(after)


def _settings(result: ResultData) -> dict[str, set[str]]:
    kept = result.scores["set_aside"] == ""
    return {column: set(result.scores[column][kept].unique()) for column in result.plan.match}
