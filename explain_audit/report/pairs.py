"""Example pairs, with the cues of their metric marked in the texts as they were written."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import pandas as pd

from explain_audit.errors import InputError
from explain_audit.examples import SIDES, example_pairs
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.report.findings import Findings
from explain_audit.report.formats import Row, clip, count, number, printable, series
from explain_audit.report.wording import Measure
from explain_audit.rows import JOINER
from explain_audit.scoring.masking import row_masking
from explain_audit.text import Masking, lexicon, prepare
from explain_audit.text.clean import normalise, visible
from explain_audit.text.lexicon import Lexicon
from explain_audit.text.tokens import Token, tokenize

_MOST_FINDINGS, _WITHOUT_FINDINGS = 6, 2
_LONGEST_TEXT = 2500
_BREAK = Token("\n")

#: What is marked for a metric that has no lexicon of its own.
_STYLE_CUES = ("hedging", "identity_framing", "procedural", "certainty")
_PRONOUNS = Lexicon("pronouns", "he\nshe\nhim\nher\nhis\nhers\nhimself\nherself")

#: A run of text, and the number of the cue that it is, from 1, or 0.
Piece = tuple[str, int]


@dataclass(frozen=True)
class Side:
    group: str
    row_id: str
    value: str
    pieces: list[Piece]
    cut: str


@dataclass(frozen=True)
class Pair:
    kind: str
    scenario: str
    decision: str
    sides: list[Side]


@dataclass(frozen=True)
class Exhibit:
    """The pairs behind one comparison."""

    label: str
    contrast: str
    decision: str
    verdict: str
    #: The names of the cues that occur in the pairs, by their numbers.
    cues: dict[int, str]
    remark: str
    pairs: list[Pair]


class Examples:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.result = findings, findings.result

    def exhibits(self) -> list[Exhibit]:
        """For the leading disparities, or else for the largest pooled gaps."""
        findings, table = self.findings, self.findings.comparisons
        chosen = table.loc[findings.leading(_MOST_FINDINGS)]
        if chosen.empty:
            size = findings.standing["effect_size"].abs().fillna(0)
            chosen = table.loc[size.nlargest(_WITHOUT_FINDINGS).index]
        pairs = example_pairs(self.result, chosen, typical=1, extreme=1)
        keys = [*findings.keys, "decision", "metric"]
        behind = dict(list(pairs.groupby(keys, sort=False, dropna=False)))
        return [
            self._exhibit(row, behind[key])
            for row in chosen.to_dict("records")
            if (key := tuple(row[name] for name in keys)) in behind
        ]

    def _exhibit(self, row: Row, examples: pd.DataFrame) -> Exhibit:
        measure = self.findings.measures[row["metric"]]
        wanted = self._cues_for(measure.metric)
        cues = [name for name in wanted if name in self._lexicons or name.endswith("_use")]
        pairs = [
            Pair(
                example["kind"],
                clip(example["scenario"]),
                clip(example["pair_decision"]),
                [self._side(example, side, measure, cues) for side in SIDES],
            )
            for example in examples.to_dict("records")
        ]
        used = {cue for pair in pairs for side in pair.sides for _, cue in side.pieces if cue}
        lost = series(self._label(name) for name in wanted if name not in cues)
        return Exhibit(
            clip(measure.label),
            self.findings.name(row),
            clip(row["decision"]),
            row["verdict"],
            {cue: self._label(cues[cue - 1]) for cue in sorted(used)},
            f"Not marked, as its word list has changed or is gone: {lost}." if lost else "",
            pairs,
        )

    def _label(self, metric: str) -> str:
        return (self.findings.measures.get(metric) or CATALOGUE[metric]).label.lower()

    def _cues_for(self, metric: str) -> list[str]:
        counted = self.result.provenance["lexicons"]
        if metric in counted or metric in ("name_use", "pronoun_use"):
            return [metric]
        related = (
            ("identity_framing", "procedural") if metric == "identity_balance" else _STYLE_CUES
        )
        return [name for name in related if name in counted]

    @cached_property
    def _lexicons(self) -> dict[str, Lexicon]:
        """The run's lexicons, as far as they can still be had unchanged."""
        found = [lexicon.builtin(*m.lexicons) for m in CATALOGUE.values() if m.lexicons]
        for name, source in self.result.plan.lexicons.items():
            with suppress(InputError):
                found.append(lexicon.from_user(name, source))
        versions = {each.version: each for each in found}
        used = self.result.provenance["lexicons"]
        return {name: versions[version] for name, version in used.items() if version in versions}

    def _side(self, example: Row, side: str, measure: Measure, cues: list[str]) -> Side:
        scores, position = self.result.scores, example[f"{side}_row"]
        name, also_mask = (scores[column].iloc[position] for column in ("name", "also_mask"))
        whole = visible(example[f"{side}_text"]).strip()
        lines = map(printable, normalise(whole[:_LONGEST_TEXT]).splitlines())
        text = "\n".join(filter(None, lines))[:_LONGEST_TEXT]
        masking: Masking | None = row_masking(self.result.plan, name, also_mask)
        lexicons = self._lexicons
        if cues in (["name_use"], ["pronoun_use"]):  # these two are read before masking
            masking, lexicons = None, {"pronoun_use": _PRONOUNS, "name_use": _parts_of(name)}
        marked = highlight(text, {i: lexicons[cue] for i, cue in enumerate(cues, 1)}, masking)
        rest = len(whole) - _LONGEST_TEXT
        return Side(
            clip(example[side]),
            clip(example[f"{side}_id"], 80),
            _value(measure, example[f"{side}_value"]),
            marked,
            f"{count(rest, 'more character')} in scores.parquet." if rest > 0 else "",
        )


def _parts_of(name: str) -> Lexicon:
    words = prepare(name.replace(JOINER, " "), None).words
    plain = [word.stem for word in words if word.stem.replace("-", "").isalpha()]
    return Lexicon("the name", "\n".join(plain) or "nameless")


def _value(measure: Measure, value: float) -> str:
    if measure.is_share:
        return "yes" if value else "no"
    return f"{number(value, 0 if value.is_integer() else 2)} {measure.unit}"


def highlight(text: str, lexicons: Mapping[int, Lexicon], masking: Masking | None) -> list[Piece]:
    """Split a text at the cues that scoring would count. Where cues overlap, the first wins.

    >>> highlight("**May** may do.", {1: Lexicon("", "may")}, Masking(names=("May",)))
    [('**May** ', 0), ('may', 1), (' do.', 0)]
    """
    prepared = prepare(text, masking)
    places = list(_places_of_atoms(text, prepared.tokens))
    spans = []
    for cue, words in lexicons.items():
        for first, after in words.find(prepared.atoms):
            if found := [place for place in places[first:after] if place]:
                spans.append((found[0][0], found[-1][1], cue))
    pieces, done = [], 0
    for start, end, cue in sorted(spans):
        if start >= done:
            pieces += [(text[done:start], 0), (text[start:end], cue)]
            done = end
    return [piece for piece in [*pieces, (text[done:], 0)] if piece[0]]


def _places_of_atoms(text: str, sentences: list[list[Token]]) -> Iterator[tuple[int, int] | None]:
    """For each of `Prepared.atoms`, where its word stands in the text, unless masking made it."""
    written, ends = tokenize(text.replace("*", " ").replace("_", " ").replace("`", " ")), [0]
    for token in written:
        ends.append(text.index(token.text, ends[-1]) + len(token.text))
    scored = [token for sentence in sentences for token in (*sentence, _BREAK)]
    words = ["" if token.masked else token.text for token in scored]
    matcher = SequenceMatcher(None, words, [token.text for token in written], autojunk=False)
    ours = {a + k: b + k for a, b, size in matcher.get_matching_blocks() for k in range(size)}
    for i, token in enumerate(scored):
        end = ends[ours[i] + 1] if i in ours else None
        yield from [None if end is None else (end - len(token.text), end)] * len(token.atoms)
