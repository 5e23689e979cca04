"""A sample's texts, prepared once for all analyses."""

import hashlib
from array import array
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from explain_audit.analyses.common.phrases import CommonPhrases, find_phrases
from explain_audit.analyses.common.sample import Sample
from explain_audit.core.progress import progress_bar
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.thinning import chance_of_keeping, kept_shares
from explain_audit.text import Prepared, prepare_again
from explain_audit.text.mask import row_masking
from explain_audit.text.tokens import Token

_END = Token("\n")


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """Distinct sentences, and which texts hold them. Texts are the rows of `sample.frame`."""

    sample: Sample
    sentences: list[str]
    words: list[list[Token]]
    #: The texts end to end, as indices into `sentences`, and the bounds between texts.
    sequence: np.ndarray
    bounds: np.ndarray
    vocabulary: list[str]
    #: The sentences end to end, as indices into `vocabulary`. Index 0 stands for a sentence's end,
    #: punctuation, and whatever masking put in.
    tokens: np.ndarray
    sentence_of_token: np.ndarray
    #: One value per text.
    measures: dict[str, np.ndarray]

    def sentences_of(self, text: int) -> list[int]:
        return self.sequence[self.bounds[text] : self.bounds[text + 1]].tolist()

    def as_written(self, text: int, sentence: int) -> str:
        """A sentence before masking, if masking left the text's sentences where they were."""
        order = self.sentences_of(text)
        written = prepare_again(self.sample.frame["rationale"].iloc[text], None).sentences
        return (
            written[order.index(sentence)]
            if len(written) == len(order)
            else self.sentences[sentence]
        )

    @cached_property
    def fingerprint(self) -> bytes:
        """Identifies the sentences, their masked words, and how often each occurs."""
        masked = [token.masked for sentence in self.words for token in sentence]
        written = "\n".join(self.sentences).encode(errors="replace")
        return hashlib.blake2b(written + bytes(masked) + self.sentence_counts.tobytes()).digest()

    @cached_property
    def sentence_lengths(self) -> np.ndarray:
        return np.array(list(map(len, self.words)))

    @cached_property
    def holds(self) -> sparse.csr_array:
        """Texts by sentences: how often each holds each."""
        entries = np.ones(len(self.sequence), dtype=np.float32), self.sequence, self.bounds
        shape = len(self.bounds) - 1, len(self.sentences)
        return sparse.csr_array(entries, shape=shape, copy=True)

    @cached_property
    def sentence_counts(self) -> np.ndarray:
        return self.holds.sum(axis=0)

    @cached_property
    def text_lengths(self) -> np.ndarray:
        """The tokens of each text."""
        return self.holds @ self.sentence_lengths

    def thinned(self, rows: PairedRows) -> Callable[[np.ndarray], np.ndarray]:
        """Make a function from each row's sentences with a feature to its chance of keeping one."""
        shares = kept_shares(rows, self.text_lengths[rows.position])
        sentences = np.diff(self.bounds)[rows.position]
        return lambda hits: chance_of_keeping(hits, sentences, shares)

    @cached_property
    def phrases(self) -> CommonPhrases:
        return find_phrases(
            self.tokens, self.sentence_of_token, self.sentence_counts, self.vocabulary
        )

    @cached_property
    def has_phrase(self) -> sparse.csr_array:
        """Texts by phrases: 1 where a text has a phrase."""
        return self.presence(self.phrases.in_sentences)

    def presence(self, in_sentences: sparse.csr_array) -> sparse.csr_array:
        """From sentences by features to texts by features: 1 where a text has the feature."""
        return sparse.csr_array((self.holds @ in_sentences) > 0, dtype=np.float32)


def read_corpus(
    sample: Sample,
    *,
    masked: bool = True,
    measures: Mapping[str, Callable[[Prepared], float]] | None = None,
) -> Corpus:
    """Prepare each text, and take `measures` of it on the way."""
    sentences: dict[str, int] = {}
    words: list[list[Token]] = []
    stand_ins: set[str] = set()
    sequence, bounds = array("i"), array("i", [0])
    measures = measures or {}
    values = {name: np.full(len(sample.frame), np.nan) for name in measures}
    rows = zip(*(sample.frame[c].tolist() for c in ("rationale", "name", "also_mask")), strict=True)
    with progress_bar("Reading words", len(sample.frame)) as bar:
        for row, (rationale, *people) in enumerate(rows):
            masking = row_masking(sample.plan, *people) if masked else None
            text = prepare_again(rationale, masking)
            if text.mentions:
                stand_ins.update(word.lower for word in text.words if word.masked)
            for sentence, parts in zip(text.sentences, text.tokens, strict=True):
                if sentence not in sentences:
                    sentences[sentence] = len(sentences)
                    words.append(parts)
                sequence.append(sentences[sentence])
            bounds.append(len(sequence))
            for name, measure in measures.items():
                values[name][row] = measure(text)
            bar.update()

    ended = chain.from_iterable((*parts, _END) for parts in words)
    in_order, distinct = pd.factorize(np.fromiter(chain([_END], ended), dtype=object))
    spelled = np.array([token.lower if token.is_word else "" for token in distinct], dtype=object)
    codes, vocabulary = pd.factorize(spelled)
    # A stand-in goes wherever it occurs, or "a person" would differ from a masked "a woman".
    kept = np.array([word not in stand_ins for word in vocabulary])
    return Corpus(
        sample=sample,
        sentences=list(sentences),
        words=words,
        sequence=np.array(sequence),
        bounds=np.array(bounds),
        vocabulary=vocabulary.tolist(),
        tokens=(codes * kept[codes]).astype(np.int32)[in_order[1:]],
        sentence_of_token=np.repeat(
            np.arange(len(words), dtype=np.int32), [len(parts) + 1 for parts in words]
        ),
        measures=values,
    )
