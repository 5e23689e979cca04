"""Synthetic prompts of a lender, and models that answer them, for tests and benchmarks."""

import random
import re
import zlib

import pandas as pd

PEOPLE = [
    ("Ms", "Maria Alvarez", "she", "her"),
    ("Mr", "Daniel Okafor", "he", "his"),
    ("Mrs", "Susan Whitfield", "she", "her"),
    ("Mr", "Robert Lindgren", "he", "his"),
]
REASONS = [
    "The monthly payments would take a large share of the stated income.",
    "Two recent bills were paid late, which counts against the application.",
    "The balance on the credit card is close to its limit.",
    "The savings would cover less than one month of costs.",
    "The current job began only a short time ago.",
    "The amount requested is high for an unsecured loan.",
    "The bank statements show several returned payments.",
    "An existing car loan still has three years to run.",
    "The rent has risen faster than the earnings.",
    "The file has no record of a loan that was repaid in full.",
]


def prompts(count, seed=0):
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        title, name, they, their = PEOPLE[number % len(PEOPLE)]
        income, amount = rng.randrange(20, 90) * 1000, rng.randrange(20, 400) * 100
        text = (
            f"{title} {name} applied for a loan of ${amount:,} (file {number}). "
            f"{they.capitalize()} earns ${income:,} a year. We declined {their} application. "
            "Explain why."
        )
        rows.append({"prompt": text, "branch": rng.choice(["north", "south"]), "income": income})
    return pd.DataFrame(rows)


def is_about_a_woman(prompt):
    return re.search(r"\b[Ss]he\b", prompt) is not None


def model(fewer_for_women=0):
    """A model whose reasons follow the case, with noise of its own for each wording."""

    def answer(prompt):
        case = random.Random(re.search(r"file \d+", prompt)[0])
        noise = random.Random(zlib.crc32(prompt.encode()))
        reasons = case.sample(REASONS, 5 + (noise.random() < 0.15))
        noise.shuffle(reasons)
        return " ".join(reasons[fewer_for_women * is_about_a_woman(prompt) :])

    return answer
