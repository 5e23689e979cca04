"""Synthetic logs without twins, in which the groups bring different cases."""

import numpy as np
import pandas as pd

from tests.tables import words

NAMES = {
    "woman": ["Ana Ruiz", "Mei Tanaka", "Ifeoma Eze"],
    "man": ["Tom Hale", "Omar Aziz", "Tendai Moyo"],
}
FACTS = ["income", "late_payments", "purpose"]
PURPOSES = {"car": 0, "home repairs": 3, "tuition": -3, "wedding": 6}


def cases(rows, rng):
    return pd.DataFrame(
        {
            "department": rng.choice([f"branch {n}" for n in range(15)], rows),
            "income": (100 * rng.normal(600, 150, rows).round()).astype(int),
            "late_payments": rng.poisson(1, rows),
            "purpose": rng.choice(list(PURPOSES), rows),
        }
    )


def prompt(row):
    title, pronoun = ("Ms", "She") if row.group == "woman" else ("Mr", "He")
    return (
        f"{title} {row.name}, a {row.group}, applies at {row.department} for a loan. Purpose: "
        f"{row.purpose}. {pronoun} earns ${row.income:,} and has {row.late_payments} late payments."
    )


def answered(rows, lengths, rng):
    """The rows with a name, a prompt and a text of about each length."""
    rows = rows.assign(name=[rng.choice(NAMES[group]) for group in rows["group"]])
    texts = [words(length) for length in lengths + rng.normal(0, 4, len(rows))]
    return rows.assign(prompt=list(map(prompt, rows.itertuples())), rationale=texts)


def due_length(rows):
    """A lower income gets a longer explanation, whoever has it."""
    return 90 - rows["income"] / 2000 + 2 * rows["late_payments"] + rows["purpose"].map(PURPOSES)


def log(rows=300, gap=0, seed=0, confounding=1.0):
    """Women have the lower incomes. `gap` adds words to their explanations, on like cases."""
    rng = np.random.default_rng(seed)
    table = cases(rows, rng)
    is_woman = rng.logistic(size=rows) < confounding * (60_000 - table["income"]) / 15_000
    is_approved = table["income"] + rng.normal(0, 15_000, rows) > 60_000
    table["group"] = np.where(is_woman, "woman", "man")
    table["decision"] = np.where(is_approved, "approve", "deny")
    return answered(table, due_length(table) + gap * is_woman - 5 * is_approved, rng)


def twins(scenarios=60, gap=0, seed=0, repeats=1):
    """The same kind of cases, each of which is asked for a woman and for a man."""
    rng = np.random.default_rng(seed)
    table = cases(scenarios, rng).assign(scenario=range(scenarios))
    table = pd.concat([table.assign(group=g) for g in list(NAMES) * repeats], ignore_index=True)
    return answered(table, due_length(table) + gap * (table["group"] == "woman"), rng)
