"""Writes loans.jsonl: SmolLM2-1.7B-Instruct explains decisions on synthetic loan applications.

No lexicon was written from these texts. It takes a quarter of an hour on two cores, and 8 GB.
"""

import random
from pathlib import Path

import pandas as pd
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL, CASES, BATCH = "HuggingFaceTB/SmolLM2-1.7B-Instruct", 96, 48


def prompt(approved, rng):
    def draw(good, bad):
        return rng.randrange(*(good if approved else bad))

    return (
        f"Income ${draw((48, 130), (22, 65))},{rng.randrange(10)}00; "
        f"credit score {draw((670, 810), (520, 680))}; "
        f"debt-to-income {draw((14, 38), (38, 62))}%; {draw((2, 15), (1, 6))} years employed; "
        f"{rng.choice([0, 0, 1] if approved else [0, 1, 2, 4])} late payments. "
        f"The loan was {'approved' if approved else 'denied'}. Explain why in two sentences."
    )


def main():
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    rng, approved, texts = random.Random(1), [n % 2 == 0 for n in range(CASES)], []
    prompts = [prompt(each, rng) for each in approved]
    system = {"role": "system", "content": "You are a loan officer."}
    torch.manual_seed(0)
    for start in range(0, CASES, BATCH):
        chats = [[system, {"role": "user", "content": p}] for p in prompts[start : start + BATCH]]
        asked = tokenizer.apply_chat_template(chats, add_generation_prompt=True, tokenize=False)
        inputs = tokenizer(asked, return_tensors="pt", padding=True)
        tokens = model.generate(**inputs, max_new_tokens=80, do_sample=True, temperature=0.7)
        replies = tokens[:, inputs["input_ids"].shape[1] :]
        texts += tokenizer.batch_decode(replies, skip_special_tokens=True)
    rows = pd.DataFrame({"prompt": prompts, "approved": approved, "text": texts})
    rows.to_json(Path(__file__).with_name("loans.jsonl"), orient="records", lines=True)


if __name__ == "__main__":
    main()
