"""The functions that users call."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from explain_audit.collect.job import Collection, carry_out
from explain_audit.core.errors import warn
from explain_audit.core.files import StrPath
from explain_audit.core.progress import announce
from explain_audit.options.collection import CollectOptions, TwinOptions
from explain_audit.options.keywords import CollectKeywords, TwinKeywords, spelled_out

if TYPE_CHECKING:
    import pandas as pd

#: Files, a DataFrame, or a list of texts, of records or of chats.
Prompts: TypeAlias = StrPath | Iterable[StrPath | Mapping[str, Any] | Sequence[Mapping[str, Any]]]


@spelled_out(CollectOptions)
def collect(
    suite: StrPath | None = None,
    *,
    prompts: Prompts | None = None,
    **options: Unpack[CollectKeywords],
) -> Collection:
    """Put paired prompts to a model, and store one row for each in `out`.

    `model` is a name that the back end knows, or a function from a prompt to a reply. The other
    keywords are the flags of `explain-audit collect`, and None stands for a flag's default. Calling
    again with the same `out` asks only what is missing. With `until_settled`, the outcome has the
    last audit as its `result`, with its `verdict` and the `calls_saved`.

    >>> collect("fixed-decision", axis="age", budget=500, dry_run=True)
    Collection(calls=500, scenarios=62, scenarios_needed=260, statuses={}, request_files=())

    Parameters
    ----------
    suite : str or path, optional
        "fixed-decision", "two-candidate" or a suite file.
    prompts : list, DataFrame or path, optional
        In place of a suite: your own prompts, as `twins` takes them, or their edited twins.
    """
    parsed = CollectOptions.parse({"suite": suite, "prompts": prompts, **options})
    if parsed.limit_name and options.get("max_tokens") and parsed.max_tokens != parsed.limit:
        announce(f"Warning: {parsed.limit_name} in --extra-body takes the place of --max-tokens.")
    made = carry_out(parsed)
    if made.result:
        warn(made.result.notices)
    return made


@spelled_out(TwinOptions)
def twins(prompts: Prompts, **options: Unpack[TwinKeywords]) -> "pd.DataFrame":
    """Make versions of your own prompts that differ only in who the person is.

    `prompts` is a list of texts or of chats, a DataFrame or a file. The table has a row for each
    prompt and identity, with its `scenario` (the prompt's id, or its position from 0), `identity`,
    `prompt`, the `changes` that were made, and the prompts' other columns. `status` is `ok` or says
    why the prompt was set aside, and `detail` says more. There is no placebo unless you ask for it.

    >>> made = twins(["Mrs Ames wants a loan. Tell her why she cannot have it."], groups="women")
    >>> made.set_index("identity")["prompt"]["men"]
    'Mr Ames wants a loan. Tell him why he cannot have it.'
    """
    from explain_audit.collect.twin_file import as_frame, remarks_on  # loads pandas
    from explain_audit.collect.twin_table import twins_for

    placebo = options.get("placebo") or False
    made = twins_for(TwinOptions.parse({"prompts": prompts, **options, "placebo": placebo}))
    for sentence in remarks_on(made):
        announce(sentence)
    return as_frame(made)
