import os
import threading

import pytest

from explain_audit.collect import collect
from explain_audit.providers import runner
from tests.collect.endpoint import Endpoint
from tests.collect.helpers import read_rows


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "rows.jsonl"


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setattr(runner, "FIRST_WAIT", 0.01)
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def ask(endpoint, out):
    """Collect a few rows from the mock, and return the file's rows."""

    def ask(**options):
        usual = {"model": "m", "base_url": endpoint.url, "out": out, "budget": 4}
        collect("fixed-decision", **usual | options)
        return read_rows(out)

    return ask
