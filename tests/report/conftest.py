import numpy as np
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import report
from explain_audit.core.files import shipped
from tests.report.reading import parse


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A seventh of the demo, with every analysis that the report can show."""
    (path,) = shipped("data").glob("demo.*.gz")
    data = pd.read_csv(path, dtype=str, keep_default_na=False)
    data = data[data["scenario"].isin(sorted(set(data["scenario"]))[::7])]
    data["expected"] = np.where(data["scenario"].str[-1] < "5", "approve", "deny")
    # A sentence for the words, the themes and the hedging metric to find.
    planted = (data["model"] == "planted") & (data["group"] == "woman") & (data["decision"] != "")
    data.loc[planted, "rationale"] += " Zebras might perhaps possibly graze there."
    options = {"reference": "man", "positive": "approve", "expected": "expected"}
    result = ea.audit(data, without="depth", discover="all", within_scenario=True, **options)
    return result.save(tmp_path_factory.mktemp("saved"))


@pytest.fixture(scope="session")
def result(saved):
    return ea.load(saved)


@pytest.fixture(scope="session")
def page(saved):
    return parse((saved / "report.html").read_text(encoding="utf-8"))


@pytest.fixture
def render():
    """A result's report, parsed."""
    return lambda result: parse(report.documents(result)["report.html"])
