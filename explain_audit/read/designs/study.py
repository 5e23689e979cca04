"""What a module declares for a tool whose tables follow a study design of their own."""

from collections.abc import Callable, Container
from dataclasses import dataclass

import pandas as pd

from explain_audit.options.plan import Options, Plan
from explain_audit.read.raw.remarks import Remarks


@dataclass(frozen=True, kw_only=True)
class Joining:
    """How the tool's rows and its side files belong together. The defaults change nothing."""

    #: Gives the ids that the side files use for the rows' ids. It leaves other tools' ids alone.
    side_ids: Callable[[pd.Series], pd.Series] = lambda ids: ids
    #: Whether a side file with these columns lists every request, so that none may go missing.
    is_register: Callable[[Container[str]], bool] = lambda columns: False
    #: Gives the rows, completed from such a side file.
    with_register: Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame] = lambda raw, side: raw


@dataclass(frozen=True)
class Study:
    #: As `--format` gives it.
    name: str
    applies: Callable[[pd.DataFrame, Plan], bool]
    #: Returns a table with one row for each reply, and the plan that fits it.
    lengthen: Callable[[pd.DataFrame, Plan, Remarks], tuple[pd.DataFrame, Plan]] | None = None
    #: Adds the groups and decisions, and returns the plan with the columns that pair the rows.
    arrange: Callable[[pd.DataFrame, Plan, Remarks], Plan] | None = None
    #: Gives the columns that it may read though no option names them.
    consults: Callable[[Options], tuple[str, ...]] = lambda asked: ()
    joining: Joining = Joining()
