"""The gate as a test of your own: `pytest examples/test_explanations.py`.

It audits the synthetic demo data. Put your own rationales and plan in their place.
"""

from pathlib import Path

import pytest

import explain_audit as ea

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def result():
    return ea.audit(HERE.parent / "data" / "demo.csv.gz", plan=HERE / "audit.toml")


def test_the_clean_model_explains_alike(result):
    ea.assert_passes(result, where={"model": "clean"})


def test_the_gate_catches_the_planted_model(result):
    assert ea.gate(result, where={"model": "planted"}).exit_code == 1
