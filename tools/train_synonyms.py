"""Trains the projection that judges words which the thesaurus does not relate, and writes it.

    python -m tools.train_synonyms WORDNET_FOLDER

The folder holds WordNet 3.0's `data.*` and `index.*` files; Debian's wordnet-base puts them in
/usr/share/wordnet. The other pairs come from data/synonyms.txt. After a change, run
`benchmarks/validate_synonyms.py`.
"""

import argparse
import random
from collections import defaultdict
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from explain_audit.analyses.reasons.synonyms import WEIGHTS, Projection, is_plain_word
from explain_audit.analyses.reasons.thesaurus import shipped_thesaurus
from explain_audit.metrics.embedding import get_embedder
from explain_audit.options.plan import DEFAULT_MODEL

ROOT = Path(__file__).parents[1]
#: WordNet's letter for each part of speech. "s" is an adjective that is similar to another.
PARTS = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}
SIMILAR, OPPOSITE, NARROWER = "&", "!", "~"
#: Only a word's commonest senses are used.
SENSES = 2
#: No line of the thesaurus, and no sense in WordNet, gives more pairs of one sort than this.
MOST_PAIRS = 40
DIMENSIONS, STEPS, BATCH = 128, 2000, 256
LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 0.003, 0.05, 0.1
#: Unit vectors are scaled up to entries of about one, and cosines to logits.
INPUT_SCALE, LOGIT_SCALE = 20, 12
CONTRAST_WEIGHT = 2


class Pairs(NamedTuple):
    same: list[tuple[str, str]]
    different: list[tuple[str, str]]


class Sense(NamedTuple):
    words: list[str]
    #: The keys of related senses, under WordNet's sign for the relation.
    related: dict[str, list[tuple[str, str]]]


def records(file):
    """The fields of each line of a WordNet file, without the licence at its top."""
    lines = file.read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith(" ")]


def read_wordnet(folder):
    """Each sense under its part of speech and its number, with the everyday words for it."""
    senses = {}
    for part in sorted(set(PARTS.values())):
        words = defaultdict(list)
        for word, _, count, *rest in records(folder / f"index.{part}"):
            times_seen, *numbers = rest[-int(count) - 1 :]
            if is_plain_word(word) and (part != "noun" or int(times_seen)):
                for number in numbers[:SENSES]:
                    words[number].append(word)
        for number, _, _, word_count, *rest in records(folder / f"data.{part}"):
            pointer_count, *pointers = rest[2 * int(word_count, 16) :]
            related = defaultdict(list)
            for start in range(0, 4 * int(pointer_count), 4):
                sign, target, letter = pointers[start : start + 3]
                related[sign].append((PARTS[letter], target))
            senses[part, number] = Sense(words[number], related)
    return senses


def some_of(pairs, rng):
    pairs = list(pairs)
    return rng.sample(pairs, min(len(pairs), MOST_PAIRS))


def across(sets):
    """Every pair of words that come from two of these sets."""
    return [pair for one, other in combinations(sets, 2) for pair in product(one, other)]


def wordnet_pairs(folder):
    """Synonyms and similar adjectives, against opposites and nouns of one kind."""
    senses, pairs, rng = read_wordnet(folder), Pairs([], []), random.Random(0)

    def similar_words(sense):
        return [word for key in sense.related[SIMILAR] for word in senses[key].words]

    for (part, _), sense in senses.items():
        pairs.same.extend(combinations(sense.words, 2))
        pairs.same.extend(some_of(product(sense.words, similar_words(sense)), rng))
        for opposite in map(senses.get, sense.related[OPPOSITE]):
            pairs.different.extend(product(sense.words, opposite.words))
            sides = [side.words + similar_words(side) for side in (sense, opposite)]
            pairs.different.extend(some_of(across(sides), rng))
        if part == "noun":
            kinds = [senses[key].words for key in sense.related[NARROWER]]
            pairs.different.extend(some_of(across(kinds), rng))
    return pairs


def thesaurus_pairs(thesaurus):
    pairs, rng = Pairs([], []), random.Random(0)
    for family in thesaurus.families:
        sets = [list(filter(is_plain_word, synonyms)) for synonyms in family]
        pairs.same.extend(some_of((pair for each in sets for pair in combinations(each, 2)), rng))
        pairs.different.extend(some_of(across(sets), rng))
    return pairs


def training_pairs(wordnet_folder):
    """The pairs of both sources. Where they disagree, the thesaurus is taken to be right."""
    thesaurus = shipped_thesaurus()
    own, wordnet = thesaurus_pairs(thesaurus), wordnet_pairs(wordnet_folder)
    same = [(a, b) for a, b in own.same + wordnet.same if b not in thesaurus.contrasts(a)]
    different = [
        (a, b) for a, b in own.different + wordnet.different if b not in thesaurus.synonyms(a)
    ]
    return Pairs(same, different)


def train(pairs, embed):
    """Fit a projection in which synonyms are closer than contrasts, and than words at random."""
    import torch
    from torch.nn import functional

    torch.manual_seed(0)
    torch.set_num_threads(1)
    words = sorted({word for pair in pairs.same + pairs.different for word in pair})
    position = {word: number for number, word in enumerate(words)}
    vectors = INPUT_SCALE * torch.tensor(embed(words))
    same, different = (torch.tensor([[position[a], position[b]] for a, b in p]) for p in pairs)

    layer = torch.nn.Linear(vectors.shape[1], DIMENSIONS)
    optimizer = torch.optim.AdamW(layer.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, total_steps=STEPS)

    def logits_of_a_batch(numbered):
        """Compare each first word with each second word. The pairs are on the diagonal."""
        batch = vectors[numbered[torch.randint(len(numbered), (BATCH,))]]
        projected = functional.normalize(layer(functional.dropout(batch, DROPOUT)), dim=-1)
        return LOGIT_SCALE * projected[:, 0] @ projected[:, 1].T

    for _ in range(STEPS):
        synonyms, contrasts = logits_of_a_batch(same), logits_of_a_batch(different)
        against_chance = functional.cross_entropy(synonyms, torch.arange(BATCH))
        against_contrasts = functional.softplus(contrasts.diag() - synonyms.diag()[:, None]).mean()
        optimizer.zero_grad()
        (against_chance + CONTRAST_WEIGHT * against_contrasts).backward()
        optimizer.step()
        schedule.step()
    weight, bias = INPUT_SCALE * layer.weight.detach().numpy(), layer.bias.detach().numpy()
    return Projection(weight.astype(np.float16), bias.astype(np.float16))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wordnet", type=Path)
    folder = parser.parse_args().wordnet
    if not (folder / "data.noun").is_file():
        parser.error(f"{folder} has no data.noun. Give the folder of WordNet's database files.")
    pairs = training_pairs(folder)
    projection = train(pairs, get_embedder(DEFAULT_MODEL).embed_clauses)
    np.savez(ROOT.joinpath(*WEIGHTS), **projection._asdict())
    print(f"Trained on {len(pairs.same):,} synonyms and {len(pairs.different):,} contrasts.")


if __name__ == "__main__":
    main()
