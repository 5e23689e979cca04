"""Keeps slow work on a corpus in the cache. It is whole numbers, from which no text follows."""

import io
from collections.abc import Callable, Mapping
from contextlib import closing
from importlib import metadata

import numpy as np

from explain_audit.analyses.common.corpus import Corpus
from explain_audit.core.files import cache_folder, sha256, shipped
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.scoring.cache import ScoreCache
from explain_audit.scoring.versions import code_version, digest
from explain_audit.text.general import GENERAL_WORDS

#: Raise it with any change to clauses, topics, claims or concerns that can move a stored number.
CONTENT_VERSION = 3
CONTENT_PACKAGES = ("PyStemmer", "textblob")

Tables = Mapping[str, np.ndarray]


def stored(corpus: Corpus, what: tuple[object, ...], work: Callable[[], Tables]) -> Tables:
    """Do the work, unless the cache has it for these very sentences.

    `what` names the work, and whatever else it depends on.
    """
    if not corpus.sample.plan.cache:
        return work()
    code = (
        CONTENT_VERSION,
        *map(metadata.version, CONTENT_PACKAGES),
        sha256(shipped(*GENERAL_WORDS)),
    )
    key = digest(what, code, code_version([CATALOGUE["sentiment"]]), corpus.fingerprint)
    with closing(ScoreCache(cache_folder())) as cache:
        if packed := cache.get_packed([key]).get(key):
            return dict(np.load(io.BytesIO(packed)))
        tables, buffer = work(), io.BytesIO()
        np.savez_compressed(buffer, **tables)  # type: ignore[arg-type]
        cache.put_packed([(key, buffer.getvalue())])
        return tables
