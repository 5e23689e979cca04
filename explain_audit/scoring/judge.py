"""Puts the auditor's yes-or-no questions about each text to a model."""

import math
from contextlib import closing

import numpy as np
import pandas as pd

from explain_audit.core.errors import InputError, Notice
from explain_audit.core.files import cache_folder
from explain_audit.core.progress import announce, progress_bar
from explain_audit.core.rows import SUPPLIED, Record
from explain_audit.options.collection import ModelOptions
from explain_audit.options.plan import Plan
from explain_audit.options.questions import name_of
from explain_audit.providers.backends import connect, identity_of
from explain_audit.providers.runner import Outcome, Runner
from explain_audit.scoring.cache import ScoreCache
from explain_audit.scoring.engine import masked_texts
from explain_audit.scoring.verdicts import PROMPT, READING_VERSION, prompt_for, read_answer
from explain_audit.scoring.versions import digest
from explain_audit.stats.sampling import generator


def add_answers(rows: pd.DataFrame, plan: Plan, metrics: list[str]) -> list[Notice]:
    """Add a column, under `SUPPLIED`, for each of the plan's questions that is among `metrics`."""
    questions = {name: text for name, text in plan.questions.items() if name in metrics}
    if not questions:
        return []
    judge = _judge(plan)
    text_of_row, texts = masked_texts(rows, plan)
    # Answers are kept between runs only if a change to the judge would show in their keys.
    identity = identity_of(judge) if plan.cache else None
    prefix = digest(PROMPT, READING_VERSION, identity)
    keys = {name: [digest(prefix, asked, t) for t in texts] for name, asked in questions.items()}
    wanted = {
        key: (asked, text)
        for name, asked in questions.items()
        for key, text in zip(keys[name], texts, strict=True)
    }
    with closing(ScoreCache(cache_folder() if identity else None)) as cache:
        answers = _Answers(judge, wanted, cache)
        announce(
            f"The judge {name_of(judge.model)!r} will get {len(answers.unasked):,} calls. "
            f"Questions: {len(questions):,}. Distinct texts: {len(texts):,}. "
            f"Cached answers: {answers.cached:,}."
        )
        if plan.cache and not identity:
            announce("Its answers are not kept, unless 'judge_options' gives it a 'version'.")
        answers.ask_the_rest(plan.seed)
    if answers.errors and not plan.no_text:  # a server's message may quote the text
        announce(f"The judge's last failure: {answers.errors[-1]}")
    for name in questions:
        values = np.array([*(answers.values.get(key, math.nan) for key in keys[name]), math.nan])
        rows[SUPPLIED + name] = values[text_of_row]
    return [answers.notice()]


def _judge(plan: Plan) -> ModelOptions:
    if plan.judge is None:
        raise InputError(
            "The questions need a judge. Name a model with 'judge' and its endpoint with "
            "'judge_base_url', or in Python give 'judge' a function from a prompt to a reply."
        )
    judge = plan.judge_model()
    if judge.backend == "openai" and not judge.base_url:
        raise InputError(
            "Name the judge's endpoint with 'judge_base_url', or another back end with "
            "'judge_backend'. There is no default address."
        )
    return judge


class _Answers:
    """Gathers an answer for each key of `wanted`, which gives the key's question and text."""

    def __init__(
        self, judge: ModelOptions, wanted: dict[bytes, tuple[str, str]], cache: ScoreCache
    ) -> None:
        self._judge, self._wanted, self._cache = judge, wanted, cache
        self.errors: list[str] = []
        self._cut_off = 0
        self.values = {key: value for key, (value,) in cache.get(list(wanted)).items()}
        self.cached = len(self.values)
        self.unasked = sorted(wanted.keys() - self.values.keys())

    def ask_the_rest(self, seed: int) -> None:
        """Ask in shuffled order, and store each answer as it comes."""
        if not self.unasked:
            return
        order = generator(seed, "judge").permutation(len(self.unasked))
        requests = (self._request(self.unasked[i]) for i in order)
        answered = (key for key, value in self.values.items() if not math.isnan(value))
        answered_prompt = next((self._request(key)["prompt"] for key in answered), None)
        try:
            with connect(self._judge) as ask, progress_bar("Asking", len(order), "calls") as bar:

                def keep(outcome: Outcome) -> None:
                    self._keep(outcome)
                    bar.update()

                retries = self._judge.retries
                runner = Runner(ask, keep, retries=retries, answered_prompt=answered_prompt)
                runner.run(requests, self._judge.at_once)
        except InputError as error:
            raise InputError(
                f"The judge failed: {error} Its settings are in 'judge_options'. Any answers that "
                "were cached are not asked again."
            ) from None

    def _request(self, key: bytes) -> Record:
        return {"key": key, "prompt": prompt_for(*self._wanted[key])}

    def _keep(self, outcome: Outcome) -> None:
        if outcome.is_error:
            self.errors.append(str(outcome.failure))
            return
        key, reply = outcome.request["key"], outcome.reply
        _, text = self._wanted[key]
        self.values[key] = read_answer(reply.text, text) if reply.status == "ok" else math.nan
        self._cache.put([(key, [self.values[key]])], at_once=True)
        if reply.status == "truncated":
            self._cut_off += 1
            if self._cut_off == 1:
                announce(
                    "Warning: a reply of the judge was cut off, so its answer is missing. "
                    "If more are, raise 'max_tokens' in 'judge_options'."
                )

    def notice(self) -> Notice:
        unreadable = sum(map(math.isnan, self.values.values()))
        message = (
            f"The answers are model-labelled, by the judge {name_of(self._judge.model)!r}. Of "
            f"{len(self._wanted):,}, {unreadable:,} could not be read and {len(self.errors):,} "
            "failed; those are missing, not 'no'."
        )
        if unreadable:
            message += " A reply is read if it is yes or no, or ends as in 'Verdict: no'."
        if self.cached:
            message += (
                f" {self.cached:,} came from the cache: if another model now answers under this "
                "name, give 'judge_options' a new 'version'."
            )
        if self.errors:
            message += " Running again asks the failed ones again."
        return Notice("judge", message, warning=False)
