"""The error for nested data whose rows could be in more than one place."""

from collections.abc import Iterable

from explain_audit.core.errors import InputError


class AmbiguousRecords(InputError):
    """The rows cannot be found without `records`, for which `paths` are the choices."""

    def __init__(self, fault: str = "", paths: Iterable[str] = ()) -> None:
        super().__init__(fault)
        self.paths = tuple(paths)
