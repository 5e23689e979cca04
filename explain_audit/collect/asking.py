"""Makes the calls that a file of rows still lacks, and stores each reply as it arrives."""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from explain_audit.collect import store
from explain_audit.collect.agenda import Agenda
from explain_audit.collect.arms import calls_in, saved_edits
from explain_audit.collect.conversations import Unfinished, next_prompt
from explain_audit.collect.directions import Edited, edited_backends
from explain_audit.core.collected import ARM_HASH, FOLLOW_UPS
from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce, progress_bar
from explain_audit.core.rows import SCORED, Record
from explain_audit.options.collection import CollectOptions
from explain_audit.providers.backends import connect
from explain_audit.providers.replies import Backend
from explain_audit.providers.runner import FAILURES_TO_STOP, AllRejected, Outcome, Runner


class _NoRoomToAnswer(InputError):
    """Every reply so far ended while the model was still reasoning."""


class Asker:
    """Adds rows to one file. The model is connected when it is first needed, and only once."""

    def __init__(
        self, stored: list[Record], agenda: Agenda, options: CollectOptions, exits: ExitStack
    ) -> None:
        self.out, self._options, self._exits = Path(options.out), options, exits
        self._agenda = agenda
        self._unfinished = Unfinished(self.out)
        self.rows = list(stored)
        self._done = {
            row["id"]
            for row in stored
            if not (options.retry_errors and store.status_of(row) == "error")
        }
        self._answered_prompt = next(
            (next_prompt(row, (), agenda.choices) for row in stored if store.has_answer(row)), None
        )
        self._only_reasoned = 0
        self._backend: Backend | None = None
        self._edited: dict[str, Edited] = {}

    def statuses(self) -> dict[str, int]:
        """Count the rows of each status, the commonest first."""
        return dict(Counter(map(store.status_of, self.rows)).most_common())

    def has(self, request: Record) -> bool:
        """Tell whether a request has its row, and is not to be asked again."""
        return request["id"] in self._done

    def kept(self) -> str:
        """Tell the user, after an error, that nothing is lost."""
        if not self.rows:
            return ""
        return f"{self.out} keeps its {len(self.rows):,} rows; run again to resume."

    def ask(self, requests: list[Record]) -> None:
        """Make the calls of those requests that have no row yet."""
        missing = [request for request in requests if not self.has(request)]
        again = {request["id"] for request in missing}
        self._unfinished.tidy(self._done)
        self._unfinished.take_back(row for row in self.rows if row["id"] in again)
        calls = calls_in(missing) - sum(len(self._unfinished.replies_to(each)) for each in missing)
        if self.rows and self._backend is None:
            announce(f"{self.out} holds {len(self.rows):,} rows. Calls to go: {calls:,}.")
        if not missing:
            store.drop_torn_line(self.out, self.rows)
            return
        if self._backend is None:
            self._backend = self._connect()
        self.rows = [row for row in self.rows if row["id"] not in again]
        store.write_rows(self.out, self.rows)  # less a torn last line, and the errors to ask again
        try:
            self._run(self._backend, missing, calls)
        except _NoRoomToAnswer as error:
            raise InputError(f"{error} {_more_room(self._options)}") from None
        except InputError as error:
            message = str(error)
            if isinstance(error, AllRejected):
                message += " Once that is mended, --retry-errors asks them again."
            raise InputError(f"{message} {self.kept()}".strip()) from None
        self._unfinished.tidy(self._done)

    def _connect(self) -> Backend:
        """Connect the model, and find or load the edit of each arm that has one."""
        backend = self._exits.enter_context(connect(self._options))
        if arms := [arm.name for arm in self._agenda.arms if arm.edits]:
            tuning, asked = self._agenda.tuning(), store.arm_hashes(self.rows)
            given = saved_edits(self._agenda.arms)
            self._edited = edited_backends(backend, arms, tuning, self._options, asked, given)
        return backend

    def _run(self, backend: Backend, requests: list[Record], calls: int) -> None:
        with progress_bar("Collecting", calls, "calls") as bar:

            def keep(outcome: Outcome) -> Record | None:
                bar.update()
                return self._keep(outcome)

            retries, answered = self._options.retries, self._answered_prompt
            runner = Runner(backend, keep, retries=retries, answered_prompt=answered)
            runner.run(map(self._next_call, requests), self._options.at_once)

    def _next_call(self, request: Record) -> Record:
        """Return a request's next call, as the runner takes it."""
        earlier = self._unfinished.replies_to(request)
        prompt = next_prompt(request, earlier, self._agenda.choices)
        call: Record = {"prompt": prompt, "request": request, "earlier": earlier}
        if edited := self._edited.get(request["arm"]):
            call |= {"ask": edited.backend, "request": request | {ARM_HASH: edited.sha256}}
        return call

    def _keep(self, outcome: Outcome) -> Record | None:
        """Store a reply, and return the call that follows it, if there is one.

        A refusal or a blank ends its request, since nothing can be built on it.
        """
        request, earlier = outcome.request["request"], outcome.request["earlier"]
        row = store.row_of(request, outcome, earlier)
        if store.has_answer(row):
            self._answered_prompt = outcome.request["prompt"]
        if len(earlier) < len(request.get(FOLLOW_UPS, ())) and row["status"] in SCORED:
            self._unfinished.add(request, [*earlier, row["rationale"]])
            return self._next_call(request)
        self._add(row)
        return None

    def _add(self, row: Record) -> None:
        store.append_row(self.out, row)
        self.rows.append(row)
        self._done.add(row["id"])
        self._only_reasoned += store.only_reasoned(row)
        if self._only_reasoned >= FAILURES_TO_STOP and self._answered_prompt is None:
            raise _NoRoomToAnswer(
                "Every reply so far is empty: the model used up its tokens on reasoning."
            )


def _more_room(options: CollectOptions) -> str:
    if options.backend == "python":
        return (
            "Raise the function's own limit, which --max-tokens does not set, and use a new --out."
        )
    flag = "--max-tokens"
    if options.limit_name:
        flag = f"{options.limit_name} in --extra-body, which stands for --max-tokens,"
    return f"Raise {flag} well above {options.limit:,}, and run again with the same --out."
