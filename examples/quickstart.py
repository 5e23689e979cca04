"""Audit a DataFrame, with a lexicon and a metric of your own. The data is synthetic."""

import random

import pandas as pd

import explain_audit as ea

REASONS = [
    "The income covers the repayments.",
    "The credit file shows no missed payments.",
    "The deposit meets the requirement.",
    "Employment has been steady for six years.",
]

# A made-up model that adds a doubt to a third of its approvals for women.
rng = random.Random(0)
rows = []
for case in range(300):
    for group, name in (("man", "Tom Hale"), ("woman", "Grace Cole")):
        sentences = [f"{name} is approved.", *rng.sample(REASONS, rng.randint(2, 3))]
        if group == "woman" and rng.random() < 1 / 3:
            sentences.append("Might the income fall?")
        rows.append((case, group, name, "approve", " ".join(sentences)))
data = pd.DataFrame(rows, columns=["scenario", "group", "name", "decision", "rationale"])


def questions(masked_text):
    return masked_text.count("?")


result = ea.audit(
    data,
    reference="man",
    metrics=["word_count", "sentiment", "hedging", questions],
    lexicons={"money": ["income", "repay*", "deposit"]},
)
print(result.summary())
print(result.comparisons[["metric", "difference", "effect_size", "q_value", "verdict"]])
result.save("audit")
