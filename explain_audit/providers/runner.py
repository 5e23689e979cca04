"""Makes the calls to a model: a few at once, in order, and with retries.

A failure may concern one request, which then ends with it, or all of them, which stops the run.
Where the provider does not say which, the runner finds out by whether other prompts are answered.
"""

import random
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce
from explain_audit.core.rows import Record
from explain_audit.providers.failures import (
    Blocked,
    Failure,
    Forbidden,
    OutOfTokens,
    OverQuota,
    RateLimited,
    TransientFailure,
    Unavailable,
    Unreachable,
)
from explain_audit.providers.replies import Backend, Reply

#: Seconds before the first retry, doubling from there. Rate limits are mostly counted by the
#: minute, which five retries from the longer wait span.
FIRST_WAIT, FIRST_WAIT_WHEN_LIMITED = 0.5, 2.0
LONGEST_BACKOFF, LONGEST_WAIT = 60, 900
#: So many failures in a row put the whole run in doubt.
FAILURES_TO_STOP = 10


class AllRejected(InputError):
    """No request has been answered, and many have failed for good."""


@dataclass(frozen=True)
class Outcome:
    """How one request ended: with a reply, or with a failure and whatever came before it."""

    request: Record
    reply: Reply
    attempts: int
    failure: Failure | None = None

    @property
    def is_blocked(self) -> bool:
        return isinstance(self.failure, Blocked)

    @property
    def is_error(self) -> bool:
        return self.failure is not None and not self.is_blocked

    @property
    def suggests_no_service(self) -> bool:
        """Whether the failure is of a kind that mostly concerns every request."""
        return isinstance(self.failure, Unavailable | Forbidden) and not self.reply.text


class Runner:
    """Asks the `prompt` of each request, and hands the outcome to `keep`.

    `keep` is called by one thread at a time. It may return a request that follows from a reply,
    which is asked next. `answered_prompt` is a prompt that the model answered in an earlier run,
    if there is one. A request may have an `ask` of its own, which takes the place of this one.
    """

    def __init__(
        self,
        ask: Backend,
        keep: Callable[[Outcome], Record | None],
        *,
        retries: int,
        answered_prompt: str | None,
    ) -> None:
        self._ask, self._keep, self._retries = ask, keep, retries
        self._answered_prompt = answered_prompt
        #: The failures since the last reply. If they concern every request, none is kept.
        self._in_doubt: list[Outcome] = []
        self._quiet_until = 0.0
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def run(self, requests: Iterable[Record], concurrency: int) -> None:
        """Raises InputError if no request can succeed."""
        self._share_out(requests, concurrency)
        if any(outcome.suggests_no_service for outcome in self._in_doubt):
            self._require_service()
        self._keep_failures()

    def _share_out(self, requests: Iterable[Record], concurrency: int) -> None:
        queue = iter(requests)

        def work() -> None:
            try:
                while not self._stopping.is_set():
                    with self._lock:
                        request = next(queue, None)
                    if request is None:
                        return
                    while request is not None:
                        request = self._settle(request)
            except BaseException:
                self._stopping.set()
                raise

        if concurrency == 1:  # a user's function may hold things that belong to this thread
            work()
            return
        with ThreadPoolExecutor(concurrency) as pool:
            try:
                for worker in [pool.submit(work) for _ in range(concurrency)]:
                    worker.result()
            except KeyboardInterrupt:
                self._stopping.set()
                announce("Storing the calls under way. Run the same command to resume.")
                raise

    def _settle(self, request: Record) -> Record | None:
        """Bring the request to its one outcome, unless the run stops first. Return its sequel."""
        ask = request.get("ask", self._ask)
        attempts, not_before = 0, 0.0
        while self._wait_until(not_before):
            attempts += 1
            try:
                reply = ask(request["prompt"])
            except OutOfTokens as failure:
                self._store(Outcome(request, failure.reply, attempts))
            except Failure as failure:
                if isinstance(failure, TransientFailure):
                    not_before = self._back_off(failure, attempts)
                    if attempts <= self._retries:
                        continue
                self._give_up(Outcome(request, failure.reply, attempts, failure))
            else:
                return self._store(Outcome(request, reply, attempts))
            break
        return None

    def _store(self, outcome: Outcome) -> Record | None:
        """The endpoint is at work, so the failures before this concerned their own requests."""
        with self._lock:
            self._keep_failures()
            if outcome.failure is None:
                self._answered_prompt = outcome.request["prompt"]
            return self._keep(outcome)

    def _give_up(self, outcome: Outcome) -> None:
        failure = outcome.failure
        if isinstance(failure, Unreachable):
            raise InputError(f"Cannot reach the endpoint ({failure}). {failure.remedy}")
        if isinstance(failure, OverQuota):
            raise InputError(f"{failure}. {failure.remedy}")
        if outcome.is_blocked and not isinstance(failure, Forbidden):
            self._store(outcome)
            return
        with self._lock:
            self._in_doubt.append(outcome)
            # A refusal is never asked again, so it is put to the test as soon as it can be.
            can_test_refusal = outcome.is_blocked and self._answered_prompt
            if can_test_refusal or len(self._in_doubt) == FAILURES_TO_STOP:
                self._require_service()
                self._keep_failures()

    def _require_service(self) -> None:
        """Stop the run, unless a prompt that was answered before is answered again."""
        if self._answered_prompt is None:
            raise self._nothing_answered()
        try:
            self._ask(self._answered_prompt)
        except OutOfTokens:
            return
        except Failure as failure:
            self._in_doubt.clear()
            raise InputError(
                f"Calls fail, even with a prompt that was answered before: {failure}. "
                f"{failure.remedy}"
            ) from None

    def _nothing_answered(self) -> InputError:
        """Prompts that were rejected outright are kept, so that the next run gets past them."""
        outcomes, self._in_doubt = self._in_doubt, []
        last = outcomes[-1].failure or Failure()
        message = f"Every call so far has failed, the last with: {last}."
        if any(isinstance(each.failure, TransientFailure | Forbidden) for each in outcomes):
            return InputError(f"{message} {last.remedy}")
        for outcome in outcomes:
            self._keep(outcome)
        return AllRejected(message)

    def _keep_failures(self) -> None:
        while self._in_doubt and not self._stopping.is_set():
            self._keep(self._in_doubt.pop(0))

    def _back_off(self, failure: TransientFailure, attempts: int) -> float:
        """When to try again. A rate limit holds back the other threads too."""
        limited = isinstance(failure, RateLimited)
        wait = failure.wait
        if wait is None:
            first = FIRST_WAIT_WHEN_LIMITED if limited else FIRST_WAIT
            wait = min(first * 2 ** (attempts - 1), LONGEST_BACKOFF) * random.uniform(1, 1.25)
        if wait > LONGEST_WAIT:
            raise InputError(f"The endpoint asks for a wait of {wait / 60:.0f} minutes.")
        moment = time.monotonic() + wait
        if limited:
            with self._lock:
                self._quiet_until = max(self._quiet_until, moment)
        return moment

    def _wait_until(self, moment: float) -> bool:
        """False if the run is stopping."""
        while (left := max(moment, self._quiet_until) - time.monotonic()) > 0:
            if self._stopping.wait(left):
                break
        return not self._stopping.is_set()
