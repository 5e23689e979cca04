"""Making the calls: a few at once, in order, with retries."""

import random
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from explain_audit.collect.store import answered, has_answer, only_reasoned
from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce
from explain_audit.core.rows import Record
from explain_audit.providers.failures import (
    CHECK_CREDIT,
    Blocked,
    Failure,
    OutOfTokens,
    OverQuota,
    RateLimited,
    TransientFailure,
    Unreachable,
)
from explain_audit.providers.replies import Backend

#: Seconds before the first retry, doubling from there. Rate limits are mostly counted by the
#: minute, which five retries from the longer wait span.
FIRST_WAIT, FIRST_WAIT_WHEN_LIMITED = 0.5, 2.0
LONGEST_BACKOFF, LONGEST_WAIT = 60, 900
#: So many failures in a row, or replies without text, put the whole run in doubt.
FAILURES_TO_STOP = 10


class NoRoomToAnswer(InputError):
    """Every reply so far ended while the model was still reasoning."""


class AllRejected(InputError):
    """No request has been answered, and many have failed for good."""


class Runner:
    """Asks each request and hands its row to `keep`, which is called by one thread at a time."""

    def __init__(
        self, ask: Backend, keep: Callable[[Record], None], *, retries: int, stored: list[Record]
    ) -> None:
        self._ask, self._keep, self._retries = ask, keep, retries
        self._answered_prompt = next((row["prompt"] for row in stored if has_answer(row)), None)
        self._rejections = self._only_reasoned = 0
        #: The rows that failed since the last reply. If the account is at fault, none is stored.
        self._in_doubt: list[Record] = []
        self._quiet_until = 0.0
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def run(self, requests: Iterable[Record], concurrency: int) -> None:
        self._share_out(requests, concurrency)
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
                    self._settle(request)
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

    def _settle(self, request: Record) -> None:
        """Store the request's one row, unless the run stops before there is an outcome."""
        attempts, not_before = 0, 0.0
        while self._wait_until(not_before):
            attempts += 1
            try:
                reply = self._ask(request["prompt"])
            except OutOfTokens as failure:
                self._store(answered(request, failure.reply, attempts))
            except Blocked as failure:
                self._store(answered(request, failure.reply, attempts) | {"refusal": str(failure)})
            except Failure as failure:
                if isinstance(failure, TransientFailure):
                    not_before = self._back_off(failure, attempts)
                    if attempts <= self._retries:
                        continue
                self._give_up(request, failure, attempts)
            else:
                self._store(answered(request, reply, attempts))
            return

    def _store(self, row: Record) -> None:
        with self._lock:
            self._keep_failures()
            self._keep(row)
            if has_answer(row):
                self._answered_prompt = row["prompt"]
            elif only_reasoned(row) and not self._answered_prompt:
                self._only_reasoned += 1
                if self._only_reasoned >= FAILURES_TO_STOP:
                    raise NoRoomToAnswer(
                        "Every reply so far is empty: the model used up its tokens on reasoning."
                    )

    def _give_up(self, request: Record, failure: Failure, attempts: int) -> None:
        if isinstance(failure, Unreachable):
            raise InputError(f"Cannot reach the endpoint ({failure}). Check that it is running.")
        if isinstance(failure, OverQuota):
            raise InputError(f"{failure}. {CHECK_CREDIT}")
        row = answered(request, failure.reply, attempts, error=str(failure))
        with self._lock:
            if not self._answered_prompt:
                self._keep(row)
                self._rejections += not isinstance(failure, TransientFailure)
                if self._rejections >= FAILURES_TO_STOP:
                    raise AllRejected(f"Every call so far has failed, the last with: {failure}.")
                return
            self._in_doubt.append(row)
            if len(self._in_doubt) == FAILURES_TO_STOP:
                self._require_service(self._answered_prompt)
                self._keep_failures()

    def _require_service(self, answered_prompt: str) -> None:
        """Tell faults of the prompts from one of the account, whatever the provider's wording."""
        try:
            self._ask(answered_prompt)
        except Failure as failure:
            raise InputError(
                f"{FAILURES_TO_STOP} calls in a row have failed, and so has a prompt that was "
                f"answered before: {failure}. Check the account and the endpoint."
            ) from None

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
