"""What the readers of files share: the options as they were asked for, and a place for remarks."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Self

from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import BROKEN_LINE, Record
from explain_audit.options.plan import Options
from explain_audit.read.raw.column_names import wanted_test
from explain_audit.read.raw.frame import LINE, SET_ASIDE
from explain_audit.read.raw.remarks import Remarks


class ReadContext(Remarks):
    """The state of one pass over the files. No reader changes an option through it.

    A column of long texts is dropped unless it is `wanted`: an option names it, or it is among
    those that a study design has `consulted`. With `every_column`, none is dropped.
    """

    def __init__(
        self,
        asked: Options,
        *,
        consulted: Iterable[str] = (),
        every_column: bool = False,
        keeps_whole: Callable[[Any], bool] | None = None,
    ) -> None:
        super().__init__()
        self.asked, self.every_column = asked, every_column
        #: Tells a request, which then stays one cell of JSON. It is given to read prompts alone.
        self.keeps_whole = keeps_whole
        self.wanted = wanted_test(asked, consulted)
        #: The packages that reading has needed, beyond those of every run.
        self.packages: set[str] = set()
        #: What stands between the cells in each delimited file that was read.
        self.separators: set[str] = set()
        #: The paths of the lists in the first rows, which are noted with `every_column`.
        self.lists: set[str] = set()
        self._broken_lines: list[str] = []

    @property
    def of_prompts(self) -> bool:
        """Whether the files are read for their prompts, and not for their replies."""
        return self.keeps_whole is not None

    def for_side_files(self) -> Self:
        """Return the same read, without the options that describe the main files alone."""
        side = copy.copy(self)
        side.asked = replace(self.asked, format=None, sheet=None, records=None)
        return side

    def broken(self, source: str, line: int, cause: str, unit: str = "line") -> Record:
        """Stop at a line that cannot be parsed or, if the options say so, return its stand-in."""
        place = f"{source}, {unit} {line}"
        if not self.asked.skip_broken:
            raise InputError(
                f"{place}: {cause}. Repair it.",
                or_pass="--skip-broken to skip and count such lines",
            )
        self._broken_lines.append(place)
        return {LINE: line, SET_ASIDE: BROKEN_LINE}

    def report_broken_lines(self) -> None:
        if lines := self._broken_lines:
            self.warn("broken_lines", f"Skipped {len(lines):,} broken lines: {listing(lines, 5)}.")
