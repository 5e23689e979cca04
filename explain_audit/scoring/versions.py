"""What a score depends on besides its text, so that stale scores are never reused or compared.

Code counts by its declared version, which a test on fixed scores holds to account.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from explain_audit.core.files import sha256, shipped
from explain_audit.core.rows import STATUSES
from explain_audit.metrics.embedding import Model, Purpose, embedder_for
from explain_audit.metrics.metric import Metric
from explain_audit.options.plan import Plan
from explain_audit.text import TEXT_PACKAGES, TEXT_VERSION, lexicon


def digest(*parts: object) -> bytes:
    return hashlib.blake2b(repr(parts).encode("utf-8", "replace"), digest_size=16).digest()


@cache
def masking_lexicons() -> dict[str, str]:
    return {name: lexicon.builtin(name).version for name in ("identity_labels", "names")}


@cache
def _preparation() -> tuple[object, ...]:
    """All that decides how a text is prepared, and how its status is stored."""
    libraries = [metadata.version(name) for name in TEXT_PACKAGES]
    syllables = _file_hash("lexicons/syllables.txt.gz")
    refusals = _file_hash("lexicons/refusals.txt")
    return TEXT_VERSION, STATUSES, libraries, syllables, refusals, masking_lexicons()


@cache
def _file_hash(name: str) -> str:
    return sha256(shipped(*name.split("/")))


def describe_models(models: dict[Purpose, Model]) -> dict[str, str] | None:
    """The entry `embedding_model` of the provenance: the model of sentences, if one was used."""
    if not models:
        return None
    main = models.get("sentences") or models.get("depth") or models["clauses"]
    described = main.describe()
    if "depth" in models:
        described["of_depth"] = model_name(models["depth"].describe())
    return described


def model_name(described: dict[str, str]) -> str:
    """Name a model of the provenance, so that two results show whether they had the same."""
    return f"{Path(described['model']).name} ({described['revision']})"


def code_version(metrics: Iterable[Metric]) -> bytes:
    """Identifies the code and libraries that turn a text into these metrics."""
    own = [
        (m.name, m.version, [*map(metadata.version, m.packages), *map(_file_hash, m.files)])
        for m in metrics
    ]
    return digest(_preparation(), own)


def score_version(metrics: list[Metric], plan: Plan) -> bytes:
    """The same, with the options and the models that they depend on."""
    settings = [metric.settings(plan) for metric in metrics]
    models = [embedder_for(plan).model_for(m.embeds).version for m in metrics if m.embeds]
    return digest(code_version(metrics), sorted(plan.mask), sorted(plan.axis), settings, models)
