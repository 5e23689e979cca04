"""Scores a result's texts again, so that two releases measure with one instrument."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from importlib import metadata

import pandas as pd

from explain_audit.core.errors import InputError
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.options.plan import OPT_IN_AXES, Plan
from explain_audit.read.columns.masks import add_mask_terms
from explain_audit.results.result import ResultData
from explain_audit.scoring.choice import ChosenMetrics, choose_metrics
from explain_audit.scoring.engine import score_rows
from explain_audit.scoring.versions import describe_models, masking_lexicons
from explain_audit.text import TEXT_PACKAGES, TEXT_VERSION, lexicon


def _own_lexicons(result: ResultData) -> dict[str, str]:
    """The version of each of the auditor's lexicons that can still be read."""
    versions = {}
    for name, source in result.plan.lexicons.items():
        with suppress(InputError):
            versions[name] = lexicon.from_user(name, source).version
    return versions


def _is_shipped(result: ResultData, metric: str) -> bool:
    own = result.metrics["metric"][result.metrics["dimension"] == CUSTOM]
    if metric not in CATALOGUE or metric in set(own):
        return False
    return {metric, *CATALOGUE[metric].lexicons}.isdisjoint(result.plan.lexicons)


def can_rescore(result: ResultData, metric: str) -> bool:
    """A function was not stored, and a lexicon's file may have changed."""
    if _is_shipped(result, metric):
        return all(can_rescore(result, part) for part in CATALOGUE[metric].parts)
    return result.provenance["lexicons"].get(metric) in _own_lexicons(result).values()


def _has_current_text(result: ResultData) -> bool:
    made = result.provenance
    same = (made["text_version"], made["masking_lexicons"]) == (TEXT_VERSION, masking_lexicons())
    return same and _are_installed(result, TEXT_PACKAGES)


def _are_installed(result: ResultData, packages: Iterable[str]) -> bool:
    return all(result.provenance["packages"].get(p) == metadata.version(p) for p in packages)


def _is_current(result: ResultData, metric: str) -> bool:
    if not _is_shipped(result, metric):
        return _has_current_text(result)
    made, declared = result.provenance, CATALOGUE[metric]
    words = lexicon.builtin(*declared.lexicons).version if declared.lexicons else None
    return (
        _has_current_text(result)
        and made["metric_versions"][metric] == declared.version
        and made["lexicons"].get(metric) == words
        and _are_installed(result, declared.packages)
        and all(_is_current(result, part) for part in declared.parts)
    )


def rescored(
    result: ResultData, metrics: list[str], axes: Iterable[str]
) -> tuple[ResultData, list[str]]:
    """The result with today's scores for those of these metrics that are stale, and their names.

    Only its scores, the description of its metrics and its provenance follow; its own verdicts are
    not read by `diff`. If all its texts are prepared anew, mentions of identity are counted for
    `axes` too, so that both sides count the same ones.
    """
    if not _has_current_text(result):
        counted = [*result.plan.axis, *(axis for axis in axes if axis not in OPT_IN_AXES)]
        result = replace(result, plan=replace(result.plan, axis=tuple(dict.fromkeys(counted))))
    stale = [
        name for name in metrics if can_rescore(result, name) and not _is_current(result, name)
    ]
    if not stale:
        return result, []
    used = result.provenance["lexicons"].values()
    own = {k: result.plan.lexicons[k] for k, now in _own_lexicons(result).items() if now in used}
    plan = replace(result.plan, metrics=tuple(stale), without=(), lexicons=own, margins={})
    plan = replace(plan, questions={}, score_columns=())
    # The machine that scored it may have had a cluster or a GPU.
    plan = replace(plan, scheduler=None, device=None, workers=None)
    rows = result.scores.copy(deep=False)
    add_mask_terms(rows, None, plan)
    chosen = choose_metrics(rows, plan)
    scores = score_rows(rows, plan, chosen)
    return replace(
        result,
        scores=rows.assign(**{name: scores[name] for name in ("status", *stale)}),
        metrics=_described_anew(result.metrics, chosen),
        provenance=_brought_up_to_date(result, chosen, plan),
    ), stale


def _described_anew(metrics: pd.DataFrame, chosen: ChosenMetrics) -> pd.DataFrame:
    """The table of metrics in its old order, with today's rows for those that were scored."""
    latest = pd.concat([metrics, chosen.describe()]).drop_duplicates("metric", keep="last")
    return latest.set_index("metric").loc[metrics["metric"]].reset_index()


def _brought_up_to_date(result: ResultData, chosen: ChosenMetrics, plan: Plan) -> dict[str, object]:
    made, metrics = result.provenance, chosen.computed.values()
    packages = {*TEXT_PACKAGES, *(name for metric in metrics for name in metric.packages)}
    embedding, used_now = made["embedding_model"], describe_models(chosen.models(plan))
    if used_now and "of_depth" in used_now:
        embedding = (embedding or used_now) | {"of_depth": used_now["of_depth"]}
    return made | {
        "embedding_model": embedding,
        "text_version": TEXT_VERSION,
        "masking_lexicons": masking_lexicons(),
        "metric_versions": made["metric_versions"] | {m.name: m.version for m in metrics},
        "lexicons": made["lexicons"] | {name: own.version for name, own in chosen.lexicons.items()},
        "packages": made["packages"] | {name: metadata.version(name) for name in packages},
        "scoring_code": None,
    }
