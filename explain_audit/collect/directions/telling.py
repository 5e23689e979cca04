"""What the user is told about a search and its edit."""

from pathlib import Path
from textwrap import fill

from explain_audit.collect.directions.saved import Origin
from explain_audit.core.rows import Record
from explain_audit.providers.hooks import Edit

_WIDTH = 100


def probe(accuracies: list[float]) -> str:
    """Give a probe's accuracy by layer, with what it does not mean."""
    by_layer = "  ".join(f"{layer}:{share:.0%}" for layer, share in enumerate(accuracies))
    return fill(
        "A diagnostic, not a finding: how often a probe tells the twins apart at each layer, on "
        "scenarios that it was not fitted on. Chance is 50%. A fair model may score 100% too. "
        f"{by_layer or 'No contrast has such scenarios.'}",
        _WIDTH,
    )


def search(edit: Edit, origin: Origin, path: Path) -> str:
    """Give the table of the settings that were tried, and say which was chosen."""
    from tabulate import tabulate

    rows = [
        {
            "layer": "unedited" if row["layer"] is None else row["layer"],
            "strength": f"{row['strength']:g}{', blunt' if row['blunt'] else ''}",
            "gap": f"{row['gap']:.3f}",
            "drift": f"{row['drift']:.3f}",
            "accuracy": "n/a" if row["accuracy"] is None else f"{row['accuracy']:.0%}",
            "": _remark(row),
        }
        for row in origin.settings
    ]
    table = tabulate(rows, headers="keys", disable_numparse=True)
    return (
        f"\nSettings of {origin.arm}, on scenarios that are set apart. The least gap plus drift "
        f"wins.\n{table}\n{origin.arm}: {_setting(edit)}, saved as {path}.{_doubt(edit, origin)}\n"
    )


def reuse(edit: Edit, origin: Origin, path: Path) -> str:
    """Say that a saved edit is used."""
    return f"{origin.arm}: {_setting(edit)}, read from {path}.{_doubt(edit, origin)}"


def _setting(edit: Edit) -> str:
    return f"layer {edit.layer} at strength {edit.strength:g}"


def _remark(row: Record) -> str:
    if row["ruled_out"]:
        return f"ruled out: {row['ruled_out']}"
    return "chosen" if row["chosen"] else ""


def _doubt(edit: Edit, origin: Origin) -> str:
    if origin.improves:
        return ""
    outcome = "The arm tests the best of them all the same."
    if edit.strength == 0:
        outcome = "All were ruled out, so the arm changes nothing."
    return f"\nWarning: no setting improved on the unedited model. {outcome}"
