import os
import tempfile
import warnings
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

import explain_audit as ea

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking a failure can take minutes
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

_cache = tempfile.TemporaryDirectory(prefix="explain-audit-tests-")
os.environ["EXPLAIN_AUDIT_CACHE"] = _cache.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in getattr(item, "fixturenames", ()):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("the real data sets are not present")
    return SHARED


@pytest.fixture(autouse=True)
def only_expected_warnings(request):
    """An AuditWarning is an error, unless the test's `warns` mark lists its code."""
    if (mark := request.node.get_closest_marker("warns")) is None:
        yield
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ea.AuditWarning)
        yield
    raised = [each.message for each in caught if each.category is ea.AuditWarning]
    assert [warning for warning in raised if warning.code not in mark.args] == []
