"""Subjects that one group is given and the other is not: the broad claims, and their rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from explain_audit.analyses.common import rates
from explain_audit.analyses.common.analysis import Analysis, FoundReason, Output, side_note
from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.meaning import Meaning
from explain_audit.analyses.common.vectors import content_words
from explain_audit.core.rows import Record
from explain_audit.core.tables import SIZES, TEST, Schema, labels
from explain_audit.metrics.embedding.source import MINILM
from explain_audit.stats.paired import PairedRows
from explain_audit.wording.figures import Row, clip, excerpt

EXAMPLES = labels("example_1 example_2 example_3")

MOST_THEMES = 40
#: Rows of one contrast: findings up to the first number, padded with near misses to the second.
MOST_FOUND, FEWEST_SHOWN = 20, 5
MOST_ROWS = 1_000

#: A theme has at most this share of all clauses, and of its own in common with larger themes.
_LARGEST, _MOST_SHARED = 0.25, 0.5
_LABEL_WORDS = 4
#: A sentence with fewer tokens, such as a heading, is a last resort as an example.
_FRAGMENT = 7


@dataclass(frozen=True, kw_only=True)
class Themes:
    """The commonest claims of a corpus that do not repeat each other."""

    #: Sentences by themes: 1 where a sentence belongs, and how near the theme's centre it is.
    members: sparse.csr_array
    nearness: sparse.csc_array
    labels: list[str]


def find_themes(meaning: Meaning) -> Themes:
    """Choose the themes among the claims, without regard to any group."""
    corpus, sentence, nearness = meaning.corpus, meaning.clauses.sentence, meaning.claims.nearness
    occurrences = corpus.sentence_counts[sentence]
    sizes, is_covered = occurrences @ (nearness > 0), np.zeros(len(sentence), bool)
    chosen: list[int] = []
    is_too_large = sizes > _LARGEST * occurrences.sum()
    for claim in np.lexsort((-sizes, is_too_large)):
        own = nearness.indices[slice(*nearness.indptr[claim : claim + 2])]
        is_new = occurrences[own] @ is_covered[own] <= _MOST_SHARED * sizes[claim]
        if is_new and len(chosen) < MOST_THEMES:
            chosen.append(claim)
            is_covered[own] = True
    entries = np.ones(len(sentence), dtype=np.float32), (sentence, np.arange(len(sentence)))
    of_sentences = sparse.csr_array(entries, shape=(len(corpus.words), len(sentence)))
    clauses = of_sentences @ (nearness[:, chosen] > 0)
    members = sparse.csr_array(clauses > 0, dtype=np.float32)
    mean = (of_sentences @ nearness[:, chosen]) * clauses.power(-1.0)
    return Themes(members=members, nearness=sparse.csc_array(mean), labels=_labels(corpus, members))


def _labels(corpus: Corpus, members: sparse.csr_array) -> list[str]:
    """Each theme's words that are both common in it and rare outside it."""
    words, counts = content_words(corpus), corpus.sentence_counts
    inside = sparse.csr_array(members.T * counts) @ words
    everywhere, sizes = (counts @ words) / counts.sum(), counts @ members
    names = []
    for theme, size in enumerate(sizes):
        own = slice(*inside.indptr[theme : theme + 2])
        word, share = inside.indices[own], inside.data[own] / size
        best = np.lexsort((word, -share * np.log(share / everywhere[word])))[:_LABEL_WORDS]
        names.append(", ".join(corpus.vocabulary[i] for i in word[best]) or "(function words)")
    return names


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """Findings first."""
    corpus, meaning, alpha = material.corpus, material.meaning, material.plan.alpha_now
    themes = find_themes(meaning)
    hits = corpus.holds @ themes.members
    compared, family = rates.compare_rates(material.sample.in_scope(), hits, alpha)
    notices = meaning.notices
    if not family:
        message = "No theme could have been found: none varies in enough scenarios to be tested."
        notices.append(side_note("themes", message))
    shown: list[tuple[Record, PairedRows, int]] = []
    for each in compared:
        found, size = each.q_value < alpha, np.abs(each.gaps.difference)
        order = np.lexsort((-size.round(9), each.gaps.p_value, ~found))
        for i in order[: int(np.clip(found.sum(), FEWEST_SHOWN, MOST_FOUND))]:
            row = rates.rate_row(material, reasons, each, i, themes.members)
            shown.append((row, each.contrast.rows, each.gaps.feature[i]))
    shown.sort(key=lambda entry: _rank(entry[0], alpha))

    table = []
    for row, rows, theme in shown[:MOST_ROWS]:
        texts = rows.position[rows.in_group == (row["difference"] > 0)]
        about = {"theme": themes.labels[theme], "representation": MINILM.name}
        examples = dict(zip(EXAMPLES, _examples(corpus, themes, theme, texts), strict=False))
        table.append(row | about | examples)
    return Output(table, notices, meaning.packages)


def _rank(row: dict[str, Any], alpha: float) -> tuple[bool, float]:
    return not row["q_value"] < alpha, np.nan_to_num(row["p_value"], nan=np.inf)


def _examples(corpus: Corpus, themes: Themes, theme: int, texts: np.ndarray) -> list[str]:
    """The theme's most typical sentences among these texts, each from a scenario of its own."""
    held = corpus.holds[texts].tocoo()
    nearness = themes.nearness[:, [theme]].toarray().ravel()
    inside = nearness[held.col] > 0
    text, sentence = texts[held.row[inside]], held.col[inside]
    scenario = corpus.sample.design.scenario[corpus.sample.positions[text]]
    chosen: dict[int, str] = {}
    quoted = set()
    is_fragment = corpus.sentence_lengths[sentence] < _FRAGMENT
    for i in np.lexsort((text, -nearness[sentence], is_fragment)):
        if scenario[i] not in chosen and sentence[i] not in quoted:
            chosen[scenario[i]] = corpus.as_written(text[i], sentence[i])
            quoted.add(sentence[i])
            if len(chosen) == len(EXAMPLES):
                break
    return list(map(excerpt, chosen.values()))


def _quoted_examples(row: Row) -> str:
    others = (f"“{clip(row[name], 300)}”" for name in list(EXAMPLES)[1:] if row[name])
    return " ".join([*others, f"Its telling words: {clip(row['theme'], 200)}."])


ANALYSIS = Analysis(
    schema=Schema(
        labels("theme")
        | rates.RATES
        | SIZES
        | TEST
        | EXAMPLES
        | labels("representation note part_of")
    ),
    run=run,
    title="Themes",
    explanation="Sentences are grouped by what they say, with no word list, to see which "
    "subjects one side is given more often. The example sentences are from that "
    "side.",
    meaning="some themes set the groups apart",
    quotes=True,
    show=partial(rates.show_findings, "example_1", "Sentences like", remark=_quoted_examples),
    describe=lambda rows, view, limit: rates.list_findings("example_1", rows, view, limit, 1),
)
