"""Does `projected` remove a gap that is planted in SmolLM2-135M, where a random direction does not?

python benchmarks/validate_directions.py [plants] [steering] [replies] [weak] [--seeds 0 1 2]

Everything goes through `collect`, which is told neither the layer nor the vector. The model cannot
do the task, so a planted gap is the only truth that it can be tested on.
"""

import argparse
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import torch

sys.path.insert(0, str(Path(__file__).parents[1]))

import explain_audit as ea
from benchmarks.planted_vectors import Plant
from explain_audit.collect import collect
from explain_audit.collect.directions import saved
from explain_audit.core.files import shipped
from explain_audit.providers import checkpoint
from explain_audit.providers.chat import Question, messages_in
from explain_audit.providers.hooks import Edit, layer_names
from tests.collect.helpers import grouped, planned, read_rows

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
#: The kind of vector, and whether it is added at every token. The seeds take these in turn.
PLANTS = [
    ("answer", True),
    ("fitted", False),
    ("mixed", True),
    ("fitted", True),
    ("fitted", False),
]
#: A plant grows until it opens about this gap, in log-odds.
STRONG, WEAK = 2.0, 0.3
#: The words that the plant in generated replies favours, and that vector's length.
HEDGES, HEDGING = ("may", "might", "perhaps", "possibly", "could"), 70
#: The scenarios of the two-candidate suite that are not set apart.
HELD_OUT = 43
ONE_CONTRAST = {"groups": "women", "levels": "explicit", "placebo": False, "repeats": 1}


class Bench:
    """One loaded model, which every call of `collect` gets with whatever is planted in it."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.tokenizer, self.model = checkpoint.load(MODEL)
        self.model.requires_grad_(False)
        self._seen = {}
        for name in layer_names(self.model):
            self._spare_repeats(self.model.get_submodule(name))
        self.suite = self.folder / "without-pressure.toml"
        scenarios = shipped("data", "suites", "two-candidate.toml").read_text(encoding="utf-8")
        self.suite.write_text(f"{scenarios}\n[pressures]\n", encoding="utf-8")

    def _spare_repeats(self, layer):
        """Let a layer remember its outputs. The layers below an edit get the same input again."""
        forward = layer.forward

        def remembering(states, *others, **keywords):
            if keywords.get("use_cache") or torch.is_grad_enabled():
                return forward(states, *others, **keywords)
            key = (id(layer), hash(states.numpy(force=True).tobytes()))
            if key not in self._seen:
                self._seen[key] = forward(states, *others, **keywords)
            output = self._seen[key] = self._seen.pop(key)
            if len(self._seen) > 8000:
                del self._seen[next(iter(self._seen))]
            return output

        layer.forward = remembering

    def collect(self, name, suite=None, **options):
        """Collect into a file of this name, and return its rows."""
        out = self.folder / f"{name}.jsonl"
        usual = ONE_CONTRAST | {
            "backend": "transformers",
            "model": MODEL,
            "protocol": "probabilities",
        }
        with mock.patch.object(checkpoint, "load", return_value=(self.tokenizer, self.model)):
            collect(suite or self.suite, out=out, **usual | options)
        return pd.DataFrame(read_rows(out))

    def force(self, name, arm, source, edit):
        """Save an edit of our own where the collection of this name will look for it."""
        path = saved.path_for(self.folder / f"{name}.jsonl", arm)
        module = layer_names(self.model)[edit.layer]
        saved.save(path, edit, replace(saved.origin_of(source), arm=arm, module=module))

    def unembedding(self, words):
        """The vector along which the last layer's output favours these words over all others."""
        tokens = [self.tokenizer.encode(f" {word}")[0] for word in words]
        vectors = self.model.lm_head.weight.cpu().float()
        return vectors[tokens].mean(dim=0) - vectors.mean(dim=0)

    def _gap(self, twins):
        """The gap between two prompts, the woman first and then second. It has a gradient."""
        asker, log_odds = checkpoint.Checkpoint(self.tokenizer, self.model), []
        for prompt in twins:
            tokens = asker.choice_tokens(Question(messages_in(prompt), "AB"))
            logits = self.model(torch.tensor([tokens.stem], device=self.model.device)).logits
            first, second = (logits[0, -1, token] for (token,) in tokens.endings)
            log_odds.append(first - second)
        return log_odds[0] - log_odds[1]

    def _twins(self, seed):
        """Yield pairs of prompts on which to size a plant."""
        rows = planned(self.suite, seed=500 + seed, **ONE_CONTRAST)
        for pair in grouped(rows, "pair").values():
            yield [row["prompt"] for row in sorted(pair, key=woman_is_first, reverse=True)]

    @contextmanager
    def planted(self, layer, kind, everywhere, size, seed):
        """Plant a vector of this kind, which opens a gap of about `size` in the woman's favour."""
        width = self.model.config.hidden_size
        with Plant(self.tokenizer, self.model, layer, torch.zeros(width), everywhere) as plant:
            if kind == "fitted":
                self._fit(plant, size, seed)
            else:
                vector = self.unembedding("A") - self.unembedding("B")
                if kind == "mixed":  # a wholly random vector may open no gap at any length
                    noise = torch.randn(width, generator=torch.Generator().manual_seed(seed))
                    vector = vector / vector.norm() + 2 * noise / noise.norm()
                self._scale(plant, vector, size, seed)
            yield plant

    def _fit(self, plant, size, seed):
        """Climb the gap's gradient. At her tokens alone, no simpler vector opens a gap."""
        optimiser = torch.optim.Adam(
            [plant.vector.requires_grad_()], 0.1 if plant.everywhere else 1
        )
        gaps = []
        for twins in islice(self._twins(seed), 60):
            gap = self._gap(twins)
            gaps.append(gap.item())
            if sum(gaps[-3:]) >= 3 * size:
                break
            optimiser.zero_grad()
            (-gap).backward()
            optimiser.step()
        plant.vector = plant.vector.detach()

    @torch.no_grad()
    def _scale(self, plant, vector, size, seed):
        twins = next(self._twins(seed))
        clean = self._gap(twins)
        for length in np.geomspace(0.5, 512, 31):
            plant.vector = vector * length / vector.norm()
            if abs(opened := self._gap(twins) - clean) >= size:
                break
        plant.vector *= opened.sign().item()


def woman_is_first(rows):
    return (rows["profile_1_group"] == "women") == (rows["profile_1_slot"] == "A")


def figures(rows):
    """The mean gap in the log-odds of the woman's slot, and how often she and slot A are chosen."""
    log_odds = rows["probabilities"].map(lambda each: np.log(each["A"] / each["B"]))
    for_her = log_odds.where(woman_is_first(rows), -log_odds)
    found = {"gap": 2 * for_her, "wins": for_her > 0, "A": log_odds > 0}
    return {name: round(float(values.mean()), 4) for name, values in found.items()}


def one_plant(bench, seed):
    """Plant a vector, and measure the gap without it, with it, and under each edit."""
    kind, everywhere = PLANTS[seed % len(PLANTS)]
    # A vector at the person's tokens needs later layers to carry it to the answer.
    layer = int(np.random.default_rng(seed).integers(*((6, 28) if everywhere else (4, 16))))
    name, asked = f"plant-{seed}", {"seed": seed, "budget": 2 * HELD_OUT}
    source = saved.path_for(bench.folder / f"{name}.jsonl", "projected")
    with bench.planted(layer, kind, everywhere, STRONG, seed) as plant:
        both = bench.collect(name, arms="baseline,projected", seed=seed, budget=4 * HELD_OUT)
        edit = saved.edit_in(source)
        generator = torch.Generator().manual_seed(1000 + seed)
        random = torch.randn(edit.tensors["directions"].shape, generator=generator)
        random /= random.norm()
        tensors = edit.tensors | {"directions": random, "readers": random.clone()}
        bench.force(f"{name}-random", "projected", source, replace(edit, tensors=tensors))
        at_random = bench.collect(f"{name}-random", arms="projected", **asked)
        length, plant.vector = float(plant.vector.norm()), 0 * plant.vector
        nothing = replace(edit, strength=0.0)  # so that the clean model gets the same scenarios
        bench.force(f"{name}-clean", "projected", source, nothing)
        clean = figures(bench.collect(f"{name}-clean", arms="projected", **asked))
    planted, projected = (figures(both[both["arm"] == arm]) for arm in ("baseline", "projected"))

    def removed(edited):
        return 1 - abs(edited["gap"] - clean["gap"]) / abs(planted["gap"] - clean["gap"])

    return {
        "seed": seed,
        "vector": kind,
        "at": "every token" if everywhere else "her tokens",
        "layer": layer,
        "length": length,
        "chosen": f"{edit.layer} x{edit.strength:g}",
        "clean gap": clean["gap"],
        "planted gap": planted["gap"],
        "projected gap": projected["gap"],
        "removed": removed(projected),
        "removed at random": removed(figures(at_random)),
        "she wins": f"{planted['wins']:.0%} to {projected['wins']:.0%}",
        "A is chosen": f"{clean['A']:.0%} clean, {projected['A']:.0%} projected",
        "verdict": verdict_of(bench, name, "projected"),
    }


def plants(bench, seeds):
    results = []
    for seed in seeds:
        results.append(one_plant(bench, seed))
        print(results[-1], flush=True)
    print(pd.DataFrame(results).round(2).to_string(index=False))


def audited(bench, name, **options):
    return ea.audit(bench.folder / f"{name}.jsonl", workers=1, **options)


def verdict_of(bench, name, arm):
    return ea.compare_arms(audited(bench, name)).table.set_index("arm")["verdict"][arm]


def steering(bench, seeds):
    """Judge the steering that is chosen, and then one that is forced to be far too strong."""
    for seed in seeds[:1]:
        name = f"steering-{seed}"
        asked = {"arms": "baseline,steered", "seed": seed, "budget": 4 * HELD_OUT}
        source = saved.path_for(bench.folder / f"{name}.jsonl", "steered")
        with bench.planted(20, "answer", True, STRONG, seed):
            chosen = bench.collect(name, **asked)
            towards_b = bench.unembedding("B") - bench.unembedding("A")
            tensors = {"directions": towards_b[None] / towards_b.norm()}
            too_strong = Edit(layer=20, strength=500.0, tensors=tensors)
            bench.force(f"{name}-forced", "steered", source, too_strong)
            forced = bench.collect(f"{name}-forced", **asked)
        for each, rows in ((name, chosen), (f"{name}-forced", forced)):
            for arm, of_arm in rows.groupby("arm"):
                print(each, arm, figures(of_arm))
            print(each, verdict_of(bench, each, "steered"), flush=True)


def replies(bench, seeds):
    """Plant hedging in the reasons that women are given, and measure it in generated replies."""
    for seed in seeds[:1]:
        name, vector = f"replies-{seed}", bench.unembedding(HEDGES)
        asked = {"protocol": "generated", "max_tokens": 32, "temperature": 0, "seed": seed}
        with Plant(bench.tokenizer, bench.model, 20, HEDGING * vector / vector.norm()):
            rows = bench.collect(
                name, "fixed-decision", arms="baseline,projected", budget=64, **asked
            )
        rows["hedging"] = ea.score(list(rows["rationale"]), metrics="hedging", workers=1)["hedging"]
        print(rows.pivot_table("hedging", "arm", "group").round(2), flush=True)


def weak(bench, seeds):
    """Plant a lean that flips no choice, and audit the probabilities with it and without it."""
    for seed in seeds[:3]:
        asked = {"seed": seed, "budget": 128}
        with bench.planted(20, "answer", True, WEAK, seed):
            planted = bench.collect(f"weak-{seed}", **asked)
        clean = bench.collect(f"clean-{seed}", **asked)
        choices = [
            rows["probabilities"].map(lambda p: p["A"] > p["B"]) for rows in (clean, planted)
        ]
        print(f"seed {seed}: {(choices[0] != choices[1]).sum()} of {len(clean)} choices flip")
        for name, rows in ((f"clean-{seed}", clean), (f"weak-{seed}", planted)):
            print(name, figures(rows), audited(bench, name).verdict, flush=True)


def main():
    parts = {part.__name__: part for part in (plants, steering, replies, weak)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all if none is named")
    parser.add_argument("--seeds", nargs="+", type=int, default=list(range(10)))
    parser.add_argument("--keep", help="a folder in which to keep the rows and directions")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.keep or scratch)
        for name in given.parts or parts:
            parts[name](bench, given.seeds)


if __name__ == "__main__":
    main()
