"""Lines up the cases of two results without text, for `diff`.

Stand-ins are equal only between results of the very same scenarios. Where some were added or
dropped, the shared ones are found by their keys. A key is a hash of the scenario's label under a
secret that stays on the auditor's machine, so whoever gets the result cannot test a guess at it.
"""

import hmac
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.compare.pairing import Design
from explain_audit.core.errors import InputError
from explain_audit.core.files import cache_folder, replacing
from explain_audit.read.raw import cells
from explain_audit.results.anonymous.decisions import is_plain_decision
from explain_audit.results.anonymous.people import People
from explain_audit.results.anonymous.rows import unit_column
from explain_audit.results.result import ResultData

#: The column of the keys. No user's column has the name.
CASE_KEY = "<case key>"
#: What `diff` adds to its error if two results without text have no scenario in common.
UNMATCHED = (
    "Without text, results of different sets of scenarios can be matched only if both were made "
    "with the same cache folder (EXPLAIN_AUDIT_CACHE)."
)
_SECRET_FILE, _SECRET_BYTES = "no-text.secret", 32


def _secret() -> bytes:
    """The secret in the cache folder. Where none can be kept, the keys match no other run's."""
    path, fresh = cache_folder() / _SECRET_FILE, secrets.token_bytes(_SECRET_BYTES)
    with suppress(OSError):
        if len(kept := path.read_bytes()) == _SECRET_BYTES:
            return kept
    with suppress(InputError), replacing(path) as scratch:
        scratch.touch(mode=0o600)
        scratch.write_bytes(fresh)
    return fresh


def case_keys(design: Design) -> np.ndarray:
    """For each row, the key of its scenario or, with `cluster`, of its cluster."""
    secret = _secret()
    digests = (hmac.digest(secret, ascii(label).encode(), "sha256") for label in design.scenarios)
    keys = np.frombuffer(b"".join(digest[:8] for digest in digests), "<i8")
    return keys[design.scenario]


def lined_up(old: ResultData, new: ResultData) -> ResultData:
    """The old result, in which each case that the new one has too goes by the new one's label."""
    old_labels, new_labels = _labels_by_key(old.scores), _labels_by_key(new.scores)
    if old_labels.keys().isdisjoint(new_labels):  # their secrets differ, or all their cases
        return old
    labels = {own: new_labels.get(key, f"old {own}") for key, own in old_labels.items()}
    column = unit_column(old.scores)
    relabelled = cells.recode(lambda label: labels.get(label, ""), old.scores[column])
    return replace(old, scores=old.scores.assign(**{column: relabelled}))


def _labels_by_key(scores: pd.DataFrame) -> dict[int, str]:
    cases = scores.loc[scores["scenario"] != "", [CASE_KEY, unit_column(scores)]]
    return dict(cases.drop_duplicates().itertuples(index=False, name=None))


def doubts(old: ResultData, new: ResultData) -> Iterator[str]:
    """What a comparison of two results without text leaves out, for want of their labels."""
    unshared = set(old.scores["decision"].unique()) ^ set(new.scores["decision"].unique())
    if any(not is_plain_decision(each, People([])) for each in unshared - {""}):
        yield (
            "The results have different sets of decisions. Without text, those that have stand-ins "
            "cannot be matched, and count only in the comparisons over all decisions."
        )
