"""What a score depends on besides its text, so that stale scores are never reused or compared.

Code counts by its declared version, which a test on fixed scores holds to account.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from importlib import metadata

from explain_audit.core.files import sha256, shipped
from explain_audit.core.rows import STATUSES
from explain_audit.metrics.embedding.embedder import embedder_for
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


def code_version(metrics: Iterable[Metric]) -> bytes:
    """Identifies the code and libraries that turn a text into these metrics."""
    own = [
        (m.name, m.version, [*map(metadata.version, m.packages), *map(_file_hash, m.files)])
        for m in metrics
    ]
    return digest(_preparation(), own)


def score_version(metrics: list[Metric], plan: Plan) -> bytes:
    """The same, with the options and the model that they depend on."""
    settings = [metric.settings(plan) for metric in metrics]
    model = (embedder_for(plan).version, plan.exact) if any(m.embeds for m in metrics) else None
    return digest(code_version(metrics), sorted(plan.mask), sorted(plan.axis), settings, model)
