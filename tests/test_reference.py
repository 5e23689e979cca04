"""docs/reference.md is what tools/make_reference.py makes of the present code."""

import pytest

from tools.make_reference import PAGE, render


@pytest.mark.parametrize("width", ["40", "200"])
def test_the_page_is_up_to_date(width, monkeypatch):
    monkeypatch.setenv("COLUMNS", width)
    assert PAGE.read_text(encoding="utf-8") == render(), "Run: python -m tools.make_reference"


@pytest.mark.parametrize("text", ["typing.", "collections.abc", "usage:", " at 0x", "%(default)s"])
def test_the_page_has_nothing_that_python_words_itself(text):
    """Annotations, reprs and argparse's own help all vary with the version of Python."""
    assert text not in PAGE.read_text(encoding="utf-8")
