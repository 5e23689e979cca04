"""What the page can be filtered by, and the attributes by which its script applies a filter.

An element is either about some contrasts, and stays while the filter keeps one of them; or it sums
over several, and goes as soon as the filter leaves any out. The attributes hold numbers only.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from markupsafe import Markup

from explain_audit.checks.outcome import GateOutcome
from explain_audit.core.tables import records
from explain_audit.report.verdicts import VERDICTS, blocks_by_contrast, worst
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import Row, clip

#: In the menu of metrics, it stands for the findings on what is said.
WHAT_IS_SAID = "<what is said>"
_ANY = "*"
#: The verdict that each outcome of a check, or each result of a single test, counts towards.
_COUNTS_AS = {
    **{verdict: verdict for verdict in VERDICTS},
    **dict.fromkeys(("waived", "accepted", "equivalent", "trivial"), "pass"),
    **dict.fromkeys(("inconclusive", "insufficient"), "open"),
}


class Filters:
    #: The attribute of an element that sums over several slices or groups.
    whole = Markup(' data-sums="sg"')
    #: The attribute of an element that counts findings, which any menu can change.
    unfiltered = Markup(' data-sums="sgmv"')

    def __init__(
        self, result: ResultData, outcome: GateOutcome, metrics: Mapping[str, str] | None = None
    ) -> None:
        """`metrics` has the label of each choice in the menu of metrics, by its name."""
        naming, contrasts = Naming(result), records(result.contrasts)
        self._columns = naming.places
        places = dict.fromkeys(tuple(row[c] for c in self._columns) for row in contrasts)
        groups = {row["group"]: naming.group(row) for row in contrasts}
        self._places, self._groups = list(places), {g: n for n, g in enumerate(groups)}
        self._metrics = {name: number for number, name in enumerate(metrics or ())}
        self._places_with = cache(self._find_places)
        place_labels = [", ".join(value or "(blank)" for value in place) for place in places]
        menus = [
            ("s", clip(", ".join(self._columns), 24).capitalize(), place_labels),
            ("g", "Group", list(groups.values())),
            ("m", "Metric", list((metrics or {}).values())),
            ("v", "Verdict", [] if result.plan.unpaired else list(VERDICTS)),
        ]
        #: Each one's name, title and choices.
        self.menus = [
            (name, title, [clip(choice, 80) for choice in choices])
            for name, title, choices in menus
            if len(choices) > 1
        ]
        blocks = blocks_by_contrast(result, outcome).values()
        #: Each contrast with its verdict, from which the script tells the verdict of a part.
        self.verdicts = " ".join(
            f"{whom}:{worst(check.outcome for check in checks)}"
            for row, checks in zip(contrasts, blocks, strict=True)
            for whom in self._whom(row)
        )

    def tags(self, row: Row, verdict: str = "") -> Markup:
        """The attributes of an element about this row. A column that the row lacks fits any."""
        attributes = {"of": " ".join(self._whom(row))}
        if (metric := row.get("metric", "")) in self._metrics:
            attributes["m"] = str(self._metrics[metric])
        if counts_as := _COUNTS_AS.get(verdict or row.get("verdict", "")):
            attributes["v"] = str(VERDICTS.index(counts_as))
        return _written(attributes)

    def of_any(self, rows: Iterable[Row]) -> Markup:
        """The attributes of an element that holds for each of these rows."""
        whom = dict.fromkeys(each for row in rows for each in self._whom(row))
        return _written({"of": " ".join(whom)})

    def of_table_row(self, row: Row) -> Markup:
        """As `tags`, but a group's row that names no slice sums over all of them."""
        has_places = all(column in row for column in self._columns)
        if "group" not in row and not any(column in row for column in self._columns):
            return Markup("")
        return self.tags(row) + ("" if has_places else _written({"sums": "s"}))

    def _whom(self, row: Row) -> Iterator[str]:
        """Each slice and group that a row concerns. What concerns the reference fits any group."""
        sides = (row.get(side) for side in ("group", "reference"))
        groups = [str(self._groups[side]) for side in sides if side in self._groups] or [_ANY]
        for place in self._places_with(tuple(row.get(column) for column in self._columns)):
            yield from (f"{place}:{group}" for group in groups)

    def _find_places(self, values: tuple[str | None, ...]) -> list[str]:
        if all(value is None for value in values):
            return [_ANY]
        return [
            str(number)
            for number, place in enumerate(self._places)
            if all(value in (None, own) for value, own in zip(values, place, strict=True))
        ] or ["-"]


def _written(attributes: Mapping[str, str]) -> Markup:
    return Markup("".join(f' data-{name}="{value}"' for name, value in attributes.items()))
