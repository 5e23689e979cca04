"""Many comparisons are made on another core, while this process reads the texts."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, nullcontext
from copy import copy
from functools import cache, partial

import pandas as pd

from explain_audit.compare.comparisons import compare
from explain_audit.compare.pairing import Design
from explain_audit.core.processes import meanwhile
from explain_audit.options.plan import for_a_worker

#: It pays from so many slices times groups times metrics, if the rows are few enough to send.
WORTH_A_PROCESS, _MOST_BYTES = 500, 50_000_000


@contextmanager
def comparing(
    design: Design,
    scores: pd.DataFrame,
    metrics: pd.DataFrame,
    unequal_decisions: Container[dict[str, str]],
    *,
    is_busy: bool,
) -> Iterator[Callable[[], dict[str, pd.DataFrame]]]:
    """Gives a function that returns what `compare` does. `is_busy`: the block has other work."""
    plan, sent = design.plan, copy(design)
    sent.frame, sent.plan = scores, for_a_worker(plan)
    work = partial(compare, sent, scores, metrics, unequal_decisions)
    tests = (design.slice.max() + 1) * (len(design.groups) - 2) * len(metrics)
    pays = tests >= WORTH_A_PROCESS and scores.memory_usage().sum() <= _MOST_BYTES
    with meanwhile(work) if pays and is_busy and plan.workers != 1 else nullcontext(work) as tables:
        yield cache(tables)
