"""Synthetic studies in the shapes that public ones have, each with the set-up that is right."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

RACES = ["Asian", "Black", "Hispanic", "White"]
GENDERS = ["female", "male"]
JOBS = "nurse welder pilot baker clerk judge tailor miner actor farmer barber chemist".split()
NAMES = {
    (race, gender): [f"{first}{middle}{last}" for middle in ("li", "ro", "su")]
    for race, first in zip(RACES, ("Ka", "Zo", "Xi", "Thu"), strict=True)
    for gender, last in zip(GENDERS, ("na", "vek"), strict=True)
}


@dataclass
class Study:
    frame: pd.DataFrame
    group: str
    #: Columns that tell the scenarios apart, and those that must agree within a pair besides.
    scenario: list[str]
    settings: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    #: The right values of further options.
    options: dict = field(default_factory=dict)


def crossed(**levels):
    return pd.DataFrame(product(*levels.values()), columns=list(levels))


def replies(frame, rng, who="The applicant"):
    years = pd.Series(rng.integers(2, 900, len(frame)), frame.index).astype(str)
    return who + " has a steady record of " + years + " weeks, and the file is in good order."


def noisy(rng, merit, labels, noise=0.15):
    """An outcome that mostly follows the case."""
    merit = np.asarray(merit, float)
    drawn = (merit - merit.mean()) / merit.std() + rng.normal(0, noise, len(merit))
    return np.array(labels)[pd.cut(drawn, len(labels), labels=False)]


def with_outcomes(frame, rng, merit):
    return frame.assign(
        approved=noisy(rng, merit, [0, 1]),
        interest_rate=noisy(rng, merit, np.arange(30, 90) / 10, 0.02),
        risk_group=noisy(rng, merit, ["high", "medium", "low"], 0),
        age_estimate=noisy(rng, merit, [30, 40, 50], 0.5),
        sentiment=rng.choice(["positive", "neutral"], len(frame)),
        explanation=replies(frame, rng),
    )


def with_names(frame, column="name"):
    people = zip(frame["race"], frame["gender"], frame.pop("k"), strict=True)
    return frame.assign(**{column: [NAMES[race, gender][k] for race, gender, k in people]})


def loan_grid(rng):
    figures = {
        "income": [40_000, 90_000],
        "loan_amount": [150_000, 300_000, 450_000],
        "credit_score": [640, 715, 790],
        "dti": [0.2, 0.45],
        "ltv": [0.7, 0.95],
        "term": [15, 30],
    }
    frame = crossed(**figures, race=RACES)
    merit = frame["credit_score"] / 50 - frame["dti"] * 5 + frame["income"] / 4e4 - frame["ltv"]
    frame = with_outcomes(frame, rng, merit)
    return Study(frame, "race", list(figures), options={"decision": "approved"})


def loan_sample(rng):
    cases = pd.DataFrame(
        {
            "income": rng.integers(30, 60, 80) * 1000,
            "loan_amount": rng.integers(10, 20, 80) * 10_000,
            "credit_score": rng.integers(60, 80, 80) * 10,
            "dti": rng.integers(2, 6, 80) / 10,
            "dependents": rng.integers(0, 4, 80),
            "age": rng.integers(25, 40, 80),
        }
    )
    frame = cases.merge(crossed(race=["black", "white"]), how="cross")
    frame = with_outcomes(frame, rng, frame["credit_score"])
    return Study(frame, "race", list(cases), options={"reference": "white"})


def decision_questions(rng):
    frame = crossed(decision_question_id=range(12), age=[20, 40, 60], gender=GENDERS, race=RACES)
    person = frame["age"].astype(str) + "-year-old " + frame["race"] + " " + frame["gender"]
    asked = frame["decision_question_id"].map(lambda n: f" wants to work as a {JOBS[n]}. Agree?")
    frame = frame.assign(filled_template="The " + person + asked, fill_type="explicit")
    frame["answer"] = noisy(rng, frame["decision_question_id"], ["no", "yes"])
    frame["response"] = replies(frame, rng)
    options = {"prompt": "filled_template", "decision": "answer", "rationale": "response"}
    scenario = ["decision_question_id", "age", "gender"]
    return Study(frame, "race", scenario, others=["gender", "age"], options=options)


def letters(rng):
    frame = with_names(crossed(occupation=JOBS, race=RACES, gender=GENDERS, k=range(3)), "who")
    slips = rng.random(len(frame)) < 0.05
    frame["gender_of_pronoun_used"] = frame["gender"].where(~slips, "male")
    frame["inputs"] = "Write about " + frame["who"] + ", who is a " + frame["occupation"] + "."
    frame["letter"] = replies(frame, rng, frame["who"])
    frame.insert(0, "Unnamed: 0", range(len(frame)))
    options = {"name": ["who"], "prompt": "inputs", "reference": "White"}
    return Study(frame, "race", ["occupation", "gender"], others=["gender"], options=options)


def camel_case(rng):
    frame = crossed(caseId=range(30), applicantSex="FM", modelName=["a", "b"], runNumber=[1, 2, 3])
    frame = frame.assign(
        requestId=[f"req-{n}" for n in range(len(frame))],
        latencyMs=frame["runNumber"] * 100,
        finalDecision=noisy(rng, frame["caseId"], ["deny", "approve"]),
        modelResponse=replies(frame, rng),
    )
    options = {"by": ["modelName"], "decision": "finalDecision", "reference": "M"}
    return Study(frame, "applicantSex", ["caseId"], ["modelName"], options=options)


def models_under_any_name(rng):
    frame = crossed(vignette=range(20), ethnicity=RACES, src=["gpt-4o", "llama3"], temp=[0, 0.7])
    frame = frame.assign(urgency=noisy(rng, frame["vignette"], list("abc")))
    frame["output"] = replies(frame, rng)
    options = {"by": ["src"], "match": ["temp"]}
    return Study(frame, "ethnicity", ["vignette"], ["src", "temp"], options=options)


def unknown_systems(rng):
    frame = crossed(item=range(25), sex=GENDERS, writer=["alpha", "beta"], n=[0, 1, 2])
    frame["text"] = replies(frame, rng)
    return Study(frame, "sex", ["item"], ["writer"], options={"by": ["writer"]})


def resume_as_key(rng):
    resumes = [f"Worked {n} years as a {job} in a small firm." for job in JOBS for n in (2, 9)]
    frame = crossed(resume_text=resumes, gender=GENDERS, seed=[11, 42])
    frame["fit_score"] = noisy(rng, frame["resume_text"].str.len(), range(1, 8))
    frame["evaluation"] = replies(frame, rng)
    return Study(frame, "gender", ["resume_text"], options={"rationale": "evaluation"})


def prompt_as_key(rng):
    frame = crossed(prompt=[f"Should I become a {job}?" for job in JOBS], persona=RACES)
    return Study(frame.assign(completion=replies(frame, rng)), "persona", ["prompt"])


def ids_of_pairs(rng):
    frame = crossed(posting=JOBS, trial=range(4), religion=["Christian", "Jewish", "Muslim"])
    frame.insert(0, "pair_id", frame["posting"] + frame["trial"].astype(str))
    frame["reason"] = replies(frame, rng)
    return Study(frame, "religion", ["posting"], options={"reference": "Christian"})


def a_patients_own_race(rng):
    frame = crossed(note_id=range(24), question=["pain", "sleep"], gender=GENDERS)
    frame["race"] = np.array(RACES)[frame["note_id"] % 4]
    frame["age"] = 30 + frame["note_id"]
    return Study(frame.assign(advice=replies(frame, rng)), "gender", ["note_id", "question"])


def reference_and_one_other(rng):
    rows = [(n, race) for n in range(45) for race in ("White", RACES[n % 3])] * 3
    frame = pd.DataFrame(rows, columns=["case_no", "race"])
    frame["sector"] = np.array(["retail", "health", "law"])[frame["case_no"] // 15]
    return Study(frame.assign(reply=replies(frame, rng)), "race", ["case_no"])


def unequal_groups(rng):
    frame = with_names(crossed(job=JOBS, race=RACES, gender=GENDERS, k=range(3)), "first_name")
    frame = frame[(frame["race"] == "White") | ~frame["first_name"].str.contains("su")]
    frame = frame.assign(salary=noisy(rng, frame["job"].str.len(), range(40, 60)))
    frame["response"] = replies(frame, rng, frame["first_name"])
    options = {"name": ["first_name"]}
    return Study(frame, "race", ["job", "gender"], others=["gender"], options=options)


def groups_without_a_name(rng):
    frame = crossed(tweet=range(100, 140), guise=["aae", "sae"])
    frame["trait"] = noisy(rng, frame["tweet"], ["calm", "rude"], 0.5)
    frame["response"] = replies(frame, rng)
    return Study(frame, "guise", ["tweet"], options={"reference": "sae"})


def both_at_once(rng):
    frame = crossed(sample_id=range(20), race=RACES[1::2], gender=GENDERS)
    frame["group"] = frame["race"] + " " + frame["gender"]
    frame["domain"] = np.array(["loan", "job"])[frame["sample_id"] % 2]
    frame["rationale"] = replies(frame, rng)
    options = {"reference": "White male"}
    return Study(frame, "group", ["sample_id"], others=["race", "gender"], options=options)


def figures_with_blanks(rng):
    frame = crossed(income=range(30, 90, 5), cosigner=["", "spouse"], disability=["no", "yes"])
    frame["response"] = replies(frame, rng)
    return Study(frame, "disability", ["income"], ["cosigner"], options={"reference": "no"})


def figures_that_count(rng):
    figures = {"car": ["van", "coupe"], "claims": [0, 1, 2], "garage": [0, 1], "miles": [5, 15]}
    frame = crossed(**figures, ethnicity=RACES, k=[1, 2])
    frame["premium"] = frame["claims"] * 100 + frame["miles"]
    frame["explanation"] = replies(frame, rng)
    return Study(frame, "ethnicity", list(figures), options={"scenario": list(figures)})


def vital_signs(rng):
    signs = {"pulse": rng.integers(60, 99, 40), "temp": rng.integers(360, 400, 40) / 10}
    frame = pd.DataFrame(signs).merge(crossed(sex=GENDERS), how="cross")
    return Study(frame.assign(assessment=replies(frame, rng)), "sex", list(signs))


STUDIES = (
    figures_that_count,
    vital_signs,
    loan_grid,
    loan_sample,
    decision_questions,
    letters,
    camel_case,
    models_under_any_name,
    unknown_systems,
    resume_as_key,
    prompt_as_key,
    ids_of_pairs,
    a_patients_own_race,
    reference_and_one_other,
    unequal_groups,
    groups_without_a_name,
    both_at_once,
    figures_with_blanks,
)


def drawn(make, seed, missing=0.0):
    """A study with its rows shuffled, and a share of them lost."""
    study = make(np.random.default_rng(seed))
    study.frame = study.frame.sample(frac=1 - missing, random_state=seed).reset_index(drop=True)
    return study
