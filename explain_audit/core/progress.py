"""Progress on stderr, for work long enough to need it."""

import sys
from typing import Any

from explain_audit.core.errors import escaped


def progress_bar(label: str, total: int | None, unit: str = "texts") -> Any:
    """A tqdm bar that appears after two seconds. In a log it updates twice a minute."""
    from tqdm import tqdm

    live = sys.stderr is not None and sys.stderr.isatty()
    return tqdm(
        desc=escaped(label),
        total=total,
        unit=f" {unit}",
        file=sys.stderr,
        delay=2,
        mininterval=0.2 if live else 30,
        maxinterval=30,
        leave=not live,
    )


def announce(message: str) -> None:
    print(escaped(message), file=sys.stderr, flush=True)
