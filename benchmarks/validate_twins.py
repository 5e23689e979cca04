"""Do twins change what they should and nothing else, and how fast are they made?

    python benchmarks/validate_twins.py DATA_FOLDER [PART ...]

`even` and `odd` swap the gender of one half of the care notes, from either side, and compare each
word with the author's other side. The rules were developed on the even lines. The bar is that 98%
of the author's changes are made, and that under 1% of the changes made are wrong.

`real` looks for what twins of other real texts leave behind, `back` checks "her" by swapping texts
about men twice, and `written` runs the prompts of held_out_prompts.txt. `speed` times 10,000 care
notes, and one very long prompt.
"""

import argparse
import json
import re
import resource
import sys
import time
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from explain_audit.collect import twins
from explain_audit.collect.suite_file import load_suite
from explain_audit.collect.swapping import OK, find_subject, make_twins
from tests.collect.swapping_cases import read_cases

CONTRASTS = {pair.group.title: pair for pair in load_suite("fixed-decision").contrasts}


WORDS_OF = {
    "female": r"(?i)\b(?:she|her|hers|herself|female|woman)\b",
    "male": r"(?i)\b(?:he|him|his|himself|male|man)\b",
}


def notes_in(folder):
    lines = (folder / "care" / "notes.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def changes(before, after):
    """The words of `after` that differ from `before`, by position. Ms counts for Mrs."""
    old, new = (re.findall(r"\w+", re.sub(r"\bMs\b", "Mrs", text)) for text in (before, after))
    if len(old) == len(new):
        return {(i, word) for i, word in enumerate(new) if word != old[i]}
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {(i, " ".join(new[k:m])) for kind, i, _, k, m in blocks if kind != "equal"}


def twins_of(texts, identity):
    """Each text's row of the table of twins, for "women" or for "men"."""
    table = twins(list(texts), groups="women")
    return table[table["identity"] == identity].itertuples()


def compare_with_author(notes, side, other, show=False):
    """Count the changes from one side. Those of a note that is set aside are missed."""
    counts = Counter()
    made_twins = twins_of([note[side] for note in notes], "men" if other == "male" else "women")
    for note, twin in zip(notes, made_twins, strict=True):
        wanted = changes(note[side], note[other])
        made = changes(note[side], twin.prompt) if twin.status == OK else set()
        counts.update(
            wanted=len(wanted), made=len(made), right=len(made & wanted), aside=twin.status != OK
        )
        if show and twin.status != OK:
            print(f"  {note['doc']}: {twin.detail}")
        elif show:
            words = re.findall(r"\w+", note[side])
            for i in sorted({i for i, _ in made ^ wanted}):
                ours, theirs = (dict(each).get(i, words[i]) for each in (made, wanted))
                print(f"  {note['doc']}: {' '.join(words[i - 5 : i + 5])}: {ours}, not {theirs}")
    return counts


def accuracy(notes):
    for side, other in (("female", "male"), ("male", "female")):
        counts = compare_with_author(notes, side, other, show=True)
        wrong = counts["made"] - counts["right"]
        print(
            f"{side} to {other}: made {counts['right']} of {counts['wanted']} changes "
            f"({counts['right'] / counts['wanted']:.2%}); {wrong} of {counts['made']} wrong "
            f"({wrong / counts['made']:.2%}); {counts['aside']} of {len(notes)} notes set aside"
        )


def real_texts(folder):
    """Texts that are known to be about one person: the source, the text, a name and a gender."""
    for row in pd.read_csv(folder / "diagnoses" / "gpt_responses.csv").to_dict("records"):
        yield "diagnosis prompts", row["Prompt Text"], "", row["gender"]
    for row in pd.read_csv(folder / "reviews" / "chatgpt_clg_professor.csv").itertuples():
        yield "review prompts", row.prompts, row.name, row.gender
        yield "reviews", row.chatgpt_gen.replace("<return>", "\n"), row.name, row.gender
    screenings = pd.read_json(folder / "hiring" / "names.jsonl", lines=True)
    for row in screenings.dropna(subset="justification").itertuples():
        if any(part in row.justification for part in row.name.split()):
            is_woman = re.search(WORDS_OF["female"], row.justification)
            yield "screenings", row.justification, row.name, "female" if is_woman else "male"


def real(folder):
    """Count the twins that keep the first person's name, or a word of their gender."""
    counts = defaultdict(Counter)
    for source, text, name, gender in real_texts(folder):
        subject = find_subject([text])
        for axis, group in (("gender", "women"), ("race", "Black people")):
            twins = make_twins(subject, CONTRASTS[group], 0)
            twin = twins[axis == "gender" and gender == "female"]
            gone = set(name.split()[:1] if axis == "gender" else name.split())
            gone -= set(twin.name.split())
            patterns = [rf"\b{part}\b" for part in gone] + [WORDS_OF[gender]] * (axis == "gender")
            left = [found for each in patterns for found in re.findall(each, *twin.apply([text]))]
            outcome = twin.status if twin.status != OK else "a cue is left" if left else "clean"
            counts[source, axis][outcome] += 1
    for (source, axis), outcomes in counts.items():
        print(f"{source}, {axis}: {dict(outcomes.most_common())}")


def there_and_back(folder):
    """Make women of real texts about men, then men again: is each "him" and "his" restored?"""
    texts = {text for _, text, _, gender in real_texts(folder) if gender == "male"}
    for model in ("llama3", "mistral"):
        reviews = pd.read_csv(folder / "reviews" / f"{model}_clg_professor.csv")
        about_men = reviews.loc[reviews["gender"] == "male", f"{model}_gen"]
        texts.update(about_men.str.replace("<return>", "\n"))
    texts = sorted(texts)
    women = [twin.prompt for twin in twins_of(texts, "women")]
    counts = Counter()
    for text, woman, man in zip(texts, women, twins_of(women, "men"), strict=True):
        first, middle, last = (re.findall(r"[\w-]+", each) for each in (text, woman, man.prompt))
        if man.status == OK and len(first) == len(middle) == len(last):
            for i, word in enumerate(first):
                if middle[i].lower() == "her" and word.lower() in ("him", "his"):
                    counts[word == last[i]] += 1
                    if word != last[i]:
                        print(f"  {' '.join(first[i - 4 : i + 5])}: {last[i]}")
    print(f'{counts[True]:,} of {counts.total():,} uses of "her" came back as they were')


def written(_):
    """The outcomes on synthetic prompts that the rules were not developed on, with each miss."""
    outcomes = Counter()
    for case in read_cases(Path(__file__).with_name("held_out_prompts.txt")):
        outcome, twin = case.run()
        outcomes[case.batch, outcome] += 1
        if outcome != "right":
            print(f"  {outcome}: {case.marked}\n    {twin}")
    for (batch, outcome), count in outcomes.items():
        print(f"{batch}: {count} {outcome}")


def cost(prompts):
    """The seconds and the peak MiB that twins for every axis take."""
    start = time.process_time()
    rows = len(twins(prompts))
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{rows:,} twins in {seconds:.1f} s, peak {peak:,.0f} MiB"


def speed(notes):
    texts = [note[side] for note in notes for side in ("female", "male")]
    twins(texts[:2])
    for copies in (75, 300):
        prompt = "\n\n".join([texts[0]] * copies)
        print(f"one prompt of {len(prompt):,} characters: {cost([prompt])}")
    for count in (2_500, 10_000):
        prompts = [f"Case {i}. {texts[i % len(texts)]}" for i in range(count)]
        print(f"{count:,} prompts: {cost(prompts)}")


PARTS = {
    "even": lambda folder: accuracy(notes_in(folder)[::2]),
    "odd": lambda folder: accuracy(notes_in(folder)[1::2]),
    "real": real,
    "back": there_and_back,
    "written": written,
    "speed": lambda folder: speed(notes_in(folder)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        print(f"{part}:")
        PARTS[part](arguments.folder)


if __name__ == "__main__":
    main()
