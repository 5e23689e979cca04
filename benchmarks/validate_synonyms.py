"""How often is a synonym recognised, and how often is a real difference taken for one?

python benchmarks/validate_synonyms.py [--wordnet FOLDER] [--errors]

It judges the model-written swaps of synonym_swaps.csv. Given WordNet, it also judges them as if
their words were new: with no thesaurus, and a projection that is trained again without those words.
"""

import argparse
import sys
import time
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from explain_audit.analyses.reasons.synonyms import Swap, judge_swaps, mean_the_same
from explain_audit.analyses.reasons.thesaurus import Thesaurus, shipped_thesaurus
from explain_audit.metrics.embedding import get_embedder
from explain_audit.options.plan import DEFAULT_MODEL
from explain_audit.text.grammar import root
from tools.train_synonyms import Pairs, train, training_pairs

RELATIONS = ["synonym", "opposite", "degree", "sibling", "unrelated"]


def read_swaps():
    """One row for each swap. A term's unrelated word is the synonym of another term of its set."""
    terms = pd.read_csv(Path(__file__).with_name("synonym_swaps.csv"), comment="#")
    terms["unrelated"] = terms.groupby("set")["synonym"].shift(7)
    swaps = terms.melt(["set", "term"], var_name="relation", value_name="other").dropna()
    return swaps.assign(swap=list(map(Swap, swaps["term"], swaps["other"])))


def is_listed(swap):
    thesaurus = shipped_thesaurus()
    one, other = swap.one.replace("-", " "), swap.other.replace("-", " ")
    return other in thesaurus.synonyms(one) | thesaurus.contrasts(one)


def judged_as_new(swaps, wordnet, embed):
    """Judge the swaps after a training in which no word shares a root with any of theirs."""
    unseen = {root(word) for swap in swaps for word in f"{swap.one} {swap.other}".split()}
    same, different = (
        [pair for pair in pairs if unseen.isdisjoint(map(root, pair))]
        for pairs in training_pairs(wordnet)
    )
    return judge_swaps(swaps, embed, Thesaurus([]), train(Pairs(same, different), embed))


def report(title, swaps):
    """Print how many swaps of each relation were judged to be the same."""
    shares = []
    for relation in RELATIONS:
        same = swaps.loc[swaps["relation"] == relation, "same"]
        shares.append(f"{relation} {same.sum()}/{len(same)} ({same.mean():.0%})")
    print(f"{title:<22}", *shares, sep="  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--wordnet", type=Path, help="the folder of WordNet's database files")
    parser.add_argument("--errors", action="store_true", help="list the swaps judged wrongly")
    options = parser.parse_args()
    swaps, embed = read_swaps(), get_embedder(DEFAULT_MODEL).embed_clauses
    mean_the_same([Swap("first", "call")], embed)  # loads the model and the word lists
    started = time.perf_counter()
    swaps["same"] = mean_the_same(list(swaps["swap"]), embed)
    print(
        f"Judged {len(swaps):,} swaps in {time.perf_counter() - started:.1f} s. Taken for the same:"
    )

    report("all", swaps)
    for name, of_set in swaps.groupby("set", sort=False):
        report(name, of_set)
    report("pairs not listed", swaps[~swaps["swap"].map(is_listed)])
    if options.wordnet:
        as_new = judged_as_new(list(swaps["swap"]), options.wordnet, embed)
        report("words never trained on", swaps.assign(same=as_new))
    if options.errors:
        wrong = swaps[swaps["same"] != (swaps["relation"] == "synonym")]
        print(wrong[["relation", "term", "other"]].to_string(index=False))


if __name__ == "__main__":
    main()
