"""The notices of a result without text. A message may quote the data, so only its code is used."""

import tomllib
from collections.abc import Iterable
from functools import cache

from explain_audit.core.errors import Notice
from explain_audit.core.files import shipped

#: The code of the warning that a group or a slice got a stand-in.
NAMES_AS_LABELS = "names_as_labels"


@cache
def sentences() -> dict[str, str]:
    """By its code, what a notice says where it may quote nothing."""
    text = shipped("data", "notices_without_text.toml").read_text(encoding="utf-8")
    return {code: " ".join(said.split()) for code, said in tomllib.loads(text).items()}


def restated(notices: Iterable[Notice]) -> list[Notice]:
    """The notices in fixed sentences. Those that then read alike are given once.

    >>> restated([Notice("odd_cell", "Row 3 says 'Ada is ill'.")])[0].message
    "The audit noted 'odd_cell'. Its details may quote the data; a run without --no-text has them."
    """
    return list(dict.fromkeys(Notice(n.code, _sentence(n.code), n.warning) for n in notices))


def _sentence(code: str) -> str:
    generic = (
        f"The audit noted {code!r}. Its details may quote the data; a run without --no-text has "
        "them."
    )
    return sentences().get(code, generic)
