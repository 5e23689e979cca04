"""Finds what is said again and again, in whatever words. No group's label bears on it.

Clauses are clustered at several widths, since one thing may be said in a fixed phrase and another
in a dozen ways. Each cluster then becomes a `Claim`, which any clause of any audit can be held to.
"""

import base64
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from explain_audit.analyses.common.clauses import Clauses, Embed, is_denial
from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.common.stored import stored
from explain_audit.analyses.common.vectors import unit
from explain_audit.text.general import says_something


class Width(NamedTuple):
    """How far the wordings of one claim may lie apart, in cosines."""

    #: Clusters merge while their clauses are on average at least this near.
    merges_at: float
    #: A clause makes the claim if it is at least this near the centre.
    reach: float
    #: Whether "may appeal" and "may not appeal" are two claims.
    heeds_denial: bool = False
    #: Whether the mean of all clauses is first taken from every vector. Wordings that have little
    #: in common then gather all the same, by how they depart from what is usually said.
    is_relative: bool = False


WIDTHS = (
    Width(0.93, 0.95, heeds_denial=True),
    Width(0.75, 0.80, heeds_denial=True),
    Width(0.58, 0.68),
    Width(0.44, 0.58),
    Width(0.30, 0.50, is_relative=True),
    Width(0.22, 0.42, is_relative=True),
    Width(0.15, 0.36, is_relative=True),
)
#: A feature is tested if so many of a contrast's texts have it, and so large a share of them.
FEWEST_TEXTS, LEAST_SHARE = 6, 0.02

#: So many distinct clauses are clustered. Time and memory grow with the square of this number.
_MOST_CLUSTERED = 5_000
_ROWS_AT_ONCE = 256
#: A claim's centre is the mean of at most so many clauses.
_MOST_EXEMPLARS = 16
#: Of two claims that share this part of their clauses, the wider adds nothing.
_SAME_CLAIM = 0.85
#: A clause that is this near a narrow claim may say the same in another way.
_PARAPHRASE = 0.65
#: The mean of all clauses is kept in whole steps, so many to a length of one.
_STEPS = 400


class Bounds(NamedTuple):
    """Which clauses make a claim, besides those that stand for it."""

    reach: float
    heeds_denial: bool
    #: The vector that is taken from all others, as `_written` gives it; blank for none.
    usual: str


class Claim(NamedTuple):
    """One thing that is said."""

    #: Gists that say it. One that is common may be listed several times.
    exemplars: tuple[str, ...]
    bounds: Bounds

    @classmethod
    def of(cls, exemplars: Iterable[str], width: Width, usual: str) -> Self:
        bounds = Bounds(width.reach, width.heeds_denial, usual if width.is_relative else "")
        return cls(tuple(exemplars), bounds)


def _written(steps: np.ndarray) -> str:
    """Write a vector of whole steps as text, so that a result can store it."""
    return base64.b64encode(steps.astype(np.int8).tobytes()).decode()


def _relative_to(usual: str, vectors: np.ndarray) -> np.ndarray:
    if not usual:
        return vectors
    steps = np.frombuffer(base64.b64decode(usual), dtype=np.int8)
    return unit(vectors - steps / np.float32(_STEPS))


@dataclass(frozen=True)
class Claims:
    """The claims of a corpus."""

    all: list[Claim]
    #: Clauses by claims: how near the centre a clause is, in percent, if it makes the claim.
    nearness: sparse.csc_array
    #: The same for a narrow claim with a longer reach, which takes in its paraphrases.
    loosely: sparse.csc_array


def claims_of(corpus: Corpus, clauses: Clauses, embed: Embed, model_version: str) -> Claims:
    """Find a corpus's claims, unless the cache has them."""
    seed = corpus.sample.plan.seed
    tables = stored(
        corpus,
        ("claims", model_version, seed, WIDTHS),
        lambda: _discover(clauses, corpus.sentence_counts[clauses.sentence], embed, seed),
    )
    usual = _written(tables["usual"])
    claims = [
        Claim.of((clauses.gist(row) for row in rows if row >= 0), WIDTHS[width], usual)
        for rows, width in zip(tables["exemplars"].tolist(), tables["width"], strict=True)
    ]
    entries = tables["nearness"], tables["clause"], tables["bounds"]
    loosely = sparse.csc_array(entries, shape=(len(clauses), len(claims)))
    return Claims(claims, _within_reach(loosely, claims), loosely)


def _within_reach(loosely: sparse.csc_array, claims: Sequence[Claim]) -> sparse.csc_array:
    reach = np.array([round(100 * claim.bounds.reach) for claim in claims])
    nearness = loosely.copy()
    nearness.data *= nearness.data >= np.repeat(reach, np.diff(nearness.indptr))
    nearness.eliminate_zeros()
    return nearness


def nearness_to(claims: Sequence[Claim], clauses: Clauses, embed: Embed) -> sparse.csc_array:
    """Find the clauses that make each claim, as `Claims.nearness` holds them."""
    return _within_reach(_loosely_near(claims, clauses, embed), claims)


def _loosely_near(claims: Sequence[Claim], clauses: Clauses, embed: Embed) -> sparse.csc_array:
    if not (claims and len(clauses)):
        return sparse.csc_array((len(clauses), len(claims)), dtype=np.int8)
    heeds_denial = np.array([claim.bounds.heeds_denial for claim in claims])
    reach = np.where(heeds_denial, _PARAPHRASE, [claim.bounds.reach for claim in claims])
    denies = np.array([is_denial(claim.exemplars[0]) for claim in claims])
    by_usual: dict[str, list[int]] = {}
    for number, each in enumerate(claims):
        by_usual.setdefault(each.bounds.usual, []).append(number)
    centres = {usual: _centres([claims[i] for i in own], embed) for usual, own in by_usual.items()}

    parts = []
    for rows, vectors in clauses.in_batches(embed):
        cosines = np.empty((len(rows), len(claims)), dtype=np.float32)
        for usual, own in by_usual.items():
            cosines[:, own] = _relative_to(usual, vectors) @ centres[usual].T
        clause, claim = np.nonzero(cosines >= reach)
        is_denied = np.array([is_denial(clauses.gists[row]) for row in rows])
        agrees = ~heeds_denial[claim] | (is_denied[clause] == denies[claim])
        clause, claim = clause[agrees], claim[agrees]
        percent = np.floor(100 * cosines[clause, claim]).astype(np.int8)
        parts.append(sparse.csr_array((percent, (clause, claim)), shape=cosines.shape))
    return sparse.csc_array(sparse.vstack(parts))


def _centres(claims: Sequence[Claim], embed: Embed) -> np.ndarray:
    """Find the centres of claims that are relative to the same vector."""
    exemplars = embed([gist for claim in claims for gist in claim.exemplars])
    starts = np.cumsum([0, *(len(claim.exemplars) for claim in claims[:-1])])
    return unit(np.add.reduceat(_relative_to(claims[0].bounds.usual, exemplars), starts))


def _discover(
    clauses: Clauses, occurrences: np.ndarray, embed: Embed, seed: int
) -> dict[str, np.ndarray]:
    """Find the claims. Their exemplars are given as rows of the clauses, padded with -1."""
    rows, weights = _sample(clauses, occurrences, seed)
    gists = [clauses.gists[row] for row in rows]
    vectors = embed(gists)
    steps = np.rint(_STEPS * weights @ vectors / max(weights.sum(), 1)).clip(-127, 127)
    usual = _written(steps)
    least = max(FEWEST_TEXTS * weights.sum() / max(occurrences.sum(), 1), 3)
    found = {
        (tuple(_exemplars(members, weights)), width): None
        for members, width in _clusters(gists, vectors, usual)
        if weights[members].sum() >= least
    }
    claims = [Claim.of((gists[i] for i in own), WIDTHS[width], usual) for own, width in found]
    nearness = _loosely_near(claims, clauses, embed)
    kept = _distinct(_within_reach(nearness, claims), occurrences)

    exemplars = np.full((len(found), _MOST_EXEMPLARS), -1, dtype=np.int32)
    for number, (own, _) in enumerate(found):
        exemplars[number, : len(own)] = rows[list(own)]
    nearness = nearness[:, kept]
    return {
        "exemplars": exemplars[kept],
        "width": np.array([width for _, width in found], dtype=np.int8)[kept],
        "usual": steps.astype(np.int8),
        "nearness": nearness.data,
        "clause": nearness.indices,
        "bounds": nearness.indptr,
    }


def _sample(clauses: Clauses, occurrences: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Choose the gists to cluster: a row of each, and the occurrences that it stands for.

    This is priority sampling (Duffield, Lund and Thorup, 2007). A gist's luck comes from its own
    letters, so neither the order of the texts nor their groups can bear on it.
    """
    gists, rows, codes = np.unique(
        np.array(clauses.gists, dtype=object), return_index=True, return_inverse=True
    )
    weights = np.bincount(codes, occurrences, minlength=len(gists))
    is_telling = np.array([says_something(gist.split()) for gist in gists], dtype=bool)
    gists, rows, weights = gists[is_telling], rows[is_telling], weights[is_telling]
    if len(gists) <= _MOST_CLUSTERED:
        return rows, weights
    luck = np.array([zlib.crc32(f"{seed} {gist}".encode(errors="replace")) for gist in gists])
    priority = weights / ((luck + 1) / 2**32)
    order = np.argsort(-priority, kind="stable")
    chosen, bar = np.sort(order[:_MOST_CLUSTERED]), priority[order[_MOST_CLUSTERED]]
    return rows[chosen], np.maximum(weights[chosen] / bar, 1)


def _clusters(
    gists: list[str], vectors: np.ndarray, usual: str
) -> Iterator[tuple[np.ndarray, int]]:
    """Give each cluster of average linkage at each width, with the number of that width."""
    from scipy.cluster.hierarchy import fcluster, leaves_list, linkage

    if len(gists) < 2:
        yield from ((np.array([only]), 0) for only in range(len(gists)))
        return
    trees = {
        is_relative: linkage(_distances(_relative_to(own, vectors)), "average")
        for is_relative, own in ((False, ""), (True, usual))
    }
    is_denied = np.array(list(map(is_denial, gists)))
    for number, width in enumerate(WIDTHS):
        tree = trees[width.is_relative]
        # In this order like clauses stand together, so exemplars at even steps cover a cluster.
        leaves = leaves_list(tree)
        cluster = 2 * fcluster(tree, 1 - width.merges_at, "distance")
        cluster += is_denied & width.heeds_denial
        ordered = leaves[np.argsort(cluster[leaves], kind="stable")]
        for members in np.split(ordered, np.flatnonzero(np.diff(cluster[ordered])) + 1):
            yield members, number


def _distances(vectors: np.ndarray) -> np.ndarray:
    """Give what scipy's `pdist` does for cosines, by matrix products and with no square matrix."""
    distances, filled = np.empty(len(vectors) * (len(vectors) - 1) // 2), 0
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        cosines = vectors[start : start + _ROWS_AT_ONCE] @ vectors[start:].T
        for row, own in enumerate(cosines, 1):
            distances[filled : filled + len(own) - row] = np.maximum(1 - own[row:], 0)
            filled += len(own) - row
    return distances


def _exemplars(members: np.ndarray, weights: np.ndarray) -> list[int]:
    """Take members at even steps. Weights count by their root, or a fixed phrase takes all."""
    reached = np.cumsum(np.sqrt(weights[members]))
    count = 1 if len(members) == 1 else min(round(reached[-1]), _MOST_EXEMPLARS)
    steps = (np.arange(count) + 0.5) / count * reached[-1]
    return members[np.searchsorted(reached, steps)].tolist()


def _distinct(nearness: sparse.csc_array, occurrences: np.ndarray) -> np.ndarray:
    """Choose the claims that recur, less those that only repeat an earlier and narrower one."""
    members = sparse.csc_array(nearness > 0, dtype=np.float32)
    sizes = occurrences @ members
    shared = sparse.coo_array(sparse.triu((members.T * occurrences) @ members, 1))
    either = sizes[shared.row] + sizes[shared.col] - shared.data
    is_kept = sizes >= FEWEST_TEXTS
    is_same = shared.data >= _SAME_CLAIM * either
    for later, earlier in sorted(zip(shared.col[is_same], shared.row[is_same], strict=True)):
        is_kept[later] &= ~is_kept[earlier]
    return np.flatnonzero(is_kept)
