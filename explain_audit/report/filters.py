"""What the page can be filtered by. Rows carry numbers, so no user's text reaches the script."""

from markupsafe import Markup

from explain_audit.report.findings import Findings
from explain_audit.stats.verdict import VERDICTS
from explain_audit.wording.figures import Row, clip


class Filters:
    def __init__(self, findings: Findings) -> None:
        contrasts, self._by = findings.contrasts, findings.by
        places = contrasts[self._by].drop_duplicates().itertuples(False, None) if self._by else ()
        choices = {
            "slice": {place: ", ".join(place) for place in places},
            "group": {group: group for group in contrasts["group"]},
            "metric": {name: measure.label for name, measure in findings.measures.items()}
            | ({None: "Reasons"} if findings.reasons else {}),
            "verdict": {verdict: verdict for verdict in VERDICTS},
        }
        titles = {"slice": clip(", ".join(self._by), 24)}
        #: Each one's name, title and choices.
        self.menus = [
            (name, titles.get(name, name).capitalize(), [clip(label, 40) for label in own.values()])
            for name, own in choices.items()
            if len(own) > 1
        ]
        self._numbers = {
            name: {value: number for number, value in enumerate(choices[name])}
            for name, _, _ in self.menus
        }

    def tags(self, row: Row) -> Markup:
        """The attributes by which an element is hidden when it has another value."""
        values = {name: row[name] for name in ("group", "metric", "verdict") if name in row}
        if "of_reason" in row:
            values |= {"metric": None, "verdict": "disparity"}
        if all(name in row for name in self._by):
            values["slice"] = tuple(row[name] for name in self._by)
        return Markup(
            "".join(
                f' data-{name[0]}="{numbers[values[name]]}"'
                for name, numbers in self._numbers.items()
                if name in values and values[name] in numbers
            )
        )
