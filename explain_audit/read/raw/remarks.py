"""What the steps of reading have to tell the user, and what the data says of the system."""

from explain_audit.core.errors import Notice
from explain_audit.core.rows import JOINER

_MOST_VALUES = 10


class Remarks:
    """Collects notices and settings. The steps only add to it, and decide nothing by it."""

    def __init__(self) -> None:
        self.notices: list[Notice] = []
        #: The paths of the fields in providers' messages whose prose no rule took.
        self.unread_fields: set[str] = set()
        self._system: dict[str, set[str]] = {}

    def note(self, code: str, message: str) -> None:
        self.add(Notice(code, message, warning=False))

    def warn(self, code: str, message: str) -> None:
        self.add(Notice(code, message))

    def add(self, *notices: Notice) -> None:
        for notice in notices:
            if notice not in self.notices:
                self.notices.append(notice)

    def describe(self, setting: str, value: object) -> None:
        """Record something that the data says of the audited system."""
        values = self._system.setdefault(setting, set())
        if len(values) < _MOST_VALUES:
            values.add(str(value))

    def system(self) -> dict[str, str]:
        return {setting: JOINER.join(sorted(values)) for setting, values in self._system.items()}
