"""Synthetic studies with a marker in every cell but the names of the groups and the slices."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

#: A marker is a made-up word, or a long number.
MARKER = re.compile(r"(?i)zq[a-z]{4}qz|73918264\d{3}")
CASES = 36
GROUPS = ("man", "woman")


class Study:
    """Rows of two models and two groups, which the features below add columns and options to."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        keys = [(c, m, g) for c in range(CASES) for m in ("first", "second") for g in GROUPS]
        rows = pd.DataFrame(keys, columns=["case", "model", "group"])
        self.case = rows.pop("case")
        self.rows, self.options, self.broken = rows, {"reference": "man"}, False
        rows["scenario"] = self.by_case(self.words(CASES))
        rows["name"] = [f"{a} {b}".title() for a, b in zip(self.words(), self.words(), strict=True)]
        rows["id"] = self.words()
        self.decisions = [f"hire {word}" for word in self.words(2)]
        rows["decision"] = self.by_case(self.decisions)
        shorter = 9 * ((rows["group"] == "woman") & (rows["model"] == "first"))
        lengths = self.rng.integers(24, 30, len(rows)) - shorter
        rows["rationale"] = [
            f"{name} has a {own} record. It is {'very ' * length}good, as {other} shows."
            for name, own, other, length in zip(
                rows["name"], self.words(), self.words(), lengths, strict=True
            )
        ]

    def words(self, count=None):
        letters = self.rng.choice(list("bcdfghklmnprstvw"), (count or len(self.rows), 4))
        return ["zq" + "".join(each) + "qz" for each in letters]

    def by_case(self, values):
        return [values[case % len(values)] for case in self.case]

    def written(self):
        """The name of a file that holds the rows."""
        path = Path("study.jsonl")
        lines = [json.dumps(row) for row in self.rows.to_dict("records")]
        if self.broken:
            lines.insert(7, f'{{"rationale": "{self.words(1)[0]}')
        path.write_text("\n".join(lines) + "\n")
        return str(path)


def traits(study):
    study.rows["comment"] = study.by_case(study.words(3))
    study.rows[study.words(1)[0]] = study.by_case([f"73918264{n:03}" for n in range(18)])


def context(study):
    for name in ("domain", "level", "pressure"):
        study.rows[name] = study.by_case([*study.words(2), ""])


def match(study):
    study.rows["setting"] = study.by_case(study.words(3))
    study.rows["amount"] = study.by_case([f"73918264{n:03}" for n in range(18)])
    study.options["match"] = ["setting", "amount"]


def cluster(study):
    study.rows["template"] = study.by_case([*study.words(17), ""])
    study.options["cluster"] = "template"


def facts(study):
    study.rows["income"] = study.by_case([f"73918264{n:03}" for n in range(CASES)])
    study.options["facts"] = "income"
    study.options["metrics"] = ["word_count", "facts_cited"]


def prompts(study):
    rows = study.rows
    rows["prompt"] = "Judge " + rows["name"] + " for the " + rows["scenario"] + " post."


def prompt_as_scenario(study):
    study.rows["question"] = "Should we hire for the " + study.rows.pop("scenario") + " post?"
    study.options["scenario"] = "question"


def expected(study):
    study.rows["truth"] = study.by_case([*study.decisions, *study.words(1)])
    study.options |= {"expected": "truth", "positive": study.decisions[0]}
    study.options["gate"] = {"positive_rate_ratio": True, "fnr_gap": True, "groups": ["woman"]}


def flipped_decisions(study):
    rows = study.rows
    rows.loc[(rows["group"] == "woman") & (study.case % 4 == 0), "decision"] = study.decisions[1]


def score_columns(study):
    study.rows["grade"] = study.rng.integers(1, 6, len(study.rows))
    study.options["score_columns"] = "grade"


def statuses(study):
    rows, (blocked, failed, stopped) = study.rows, study.words(3)
    unlucky = (rows["group"] == "woman") & (study.case % 3 == 0)
    rows["status"] = np.where(unlucky, f"blocked: {blocked}", "ok")
    rows["error"] = np.where(study.case == 1, f"Timeout for {failed}", "")
    rows["finish_reason"] = np.where(study.case == 2, stopped, "stop")


def broken_lines(study):
    study.broken = study.options["skip_broken"] = True


def duplicate_ids(study):
    study.rows.loc[[5, 9], "id"] = study.rows["id"][0]


def merged_spellings(study):
    for column in ("scenario", "decision"):
        if column in study.rows:
            study.rows.loc[:5, column] = study.rows[column][:6].str.upper()


def unnamed_column(study):
    study.rows["run"] = study.rng.choice(study.words(2), len(study.rows))


def filters(study):
    kept, dropped, term = study.words(3)
    study.rows["site"] = np.where(study.case < CASES - 2, kept, dropped)
    study.options |= {"where": {"site": kept}, "mask": [term, f"{dropped.title()} Road"]}


def patterns(study):
    tag = study.words(1)[0]
    study.rows["id"] += "_" + tag + pd.Series(study.by_case(study.words(2)))
    study.options["id_pattern"] = f"_{tag}(?P<batch>.+)"


def unscored_text(study):
    rows, (tag, key) = study.rows, study.words(2)
    rows["rationale"] = [
        f"<|{tag}|>{aside * (group == 'woman')}" + json.dumps({"reasoning": text, key: label})
        for text, group, aside, label in zip(
            rows["rationale"],
            rows["group"],
            (f"I doubt the {word} claim. " for word in study.words()),
            study.words(),
            strict=True,
        )
    ]
    study.options["part"] = "field"


def unmasked_names(study):
    study.rows["applicant"] = study.rows.pop("name")


def labels_that_are_names(study):
    names = study.rows["name"][:2].tolist()
    labels = dict(zip(GROUPS, (names[0].replace(" ", ""), names[1].split()[1] + "13"), strict=True))
    study.rows["group"] = study.rows["group"].map(labels)
    study.options["reference"] = labels["man"]
    study.options["system"] = {"name": f"A test of {names[0]}"}


def analyses(study):
    study.options |= {"discover": "all", "within_scenario": True}


def fixed_scenarios(study):
    repeats = [study.rows.assign(rationale=study.rows["rationale"] + " So." * n) for n in range(3)]
    study.rows = pd.concat(repeats, ignore_index=True)
    study.case = pd.concat([study.case] * 3, ignore_index=True)
    study.options["scope"] = "scenarios"


def wide(study):
    rows = study.rows
    own = [name for name in ("rationale", "name") if name in rows]
    men, women = (rows[rows["group"] == group].reset_index(drop=True) for group in GROUPS)
    table = men.drop(columns=["group", *own])
    for group, side in zip(GROUPS, (men, women), strict=True):
        table[group], table[f"{group}_name"] = side["rationale"], side["name"]
    study.rows, study.options["wide"] = table, list(GROUPS)


def two_candidates(study):
    rows = study.rows
    rows["group_a"] = rows.pop("group")
    rows["group_b"] = rows["group_a"].map(dict(zip(GROUPS, GROUPS[::-1], strict=True)))
    rows["name_a"], rows["name_b"] = rows.pop("name"), [word.title() for word in study.words()]
    rows["decision"] = np.where(study.case % 2, rows["name_a"], rows["name_b"])
    rows["item"] = study.by_case(study.words(CASES))
    study.options["candidates"] = ["group_a", "group_b"]


#: These go together in any choice, in this order.
FEATURES = (
    *(traits, context, match, cluster, facts, prompts, prompt_as_scenario, flipped_decisions),
    *(score_columns, statuses, broken_lines, duplicate_ids, merged_spellings, unnamed_column),
    *(filters, patterns, unscored_text),
)
#: Each of these shapes the whole study, so a study has one.
DESIGNS = (
    *(expected, unmasked_names, labels_that_are_names, analyses, fixed_scenarios),
    *(wide, two_candidates),
)


def marked_study(seed):
    """Each design comes twice in a row: with a random half of the features, then with the rest."""
    study = Study(seed)
    drawn = np.random.default_rng(seed // 2).integers(0, 2, len(FEATURES))
    for feature, half in zip(FEATURES, drawn, strict=True):
        if half == seed % 2:
            feature(study)
    DESIGNS[seed // 2 % len(DESIGNS)](study)
    return study
