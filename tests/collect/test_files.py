"""The files that a collection writes, and those that it must leave alone."""

import shutil

import pytest

from explain_audit import InputError
from explain_audit.collect import batch, collect
from explain_audit.core.files import shipped
from tests.collect.helpers import read_rows

BATCH = {"backend": "openai-batch", "model": "m", "budget": 40}


@pytest.mark.parametrize("backend", ["openai-batch", "anthropic-batch"])
def test_batches_are_split_by_their_size_in_bytes(out, monkeypatch, backend):
    monkeypatch.setattr(batch, "BYTES_PER_FILE", 30_000)
    made = collect("fixed-decision", out=out, system="é" * 1000, **BATCH | {"backend": backend})
    sizes = [path.stat().st_size for path in made.request_files]
    assert len(sizes) > 2 and min(sizes[:-1]) > 26_000 and max(sizes) <= 30_000
    asked = [line["custom_id"] for path in made.request_files for line in read_rows(path)]
    assert asked == [row["id"] for row in read_rows(out)]


def test_a_batch_may_be_written_again_and_grow(out):
    collect("fixed-decision", out=out, **BATCH)
    made = collect("fixed-decision", out=out, **BATCH | {"budget": 80})
    assert len(read_rows(made.request_files[0])) == 80
    with pytest.raises(InputError, match="was collected with max_tokens"):
        collect("fixed-decision", out=out, max_tokens=9, **BATCH | {"budget": 80})


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.requests.jsonl"])
def test_the_suite_is_never_overwritten(out, name):
    original = shipped("data", "suites", "fixed-decision.toml")
    suite = shutil.copy(original, out.with_name("mine.toml"))
    out.with_name(name).hardlink_to(suite)
    with pytest.raises(InputError, match="is also an input"):
        collect(suite, out=out, **BATCH)
    assert out.with_name(name).read_bytes() == original.read_bytes()


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.requests.jsonl", "rows.requests-2.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        '{"id": "ea-1", "rationale": "Mine."}',
        '{"custom_id": "mine", "body": {}}\n',
        '{"custom_id": "ea-1", "response": {}}\n',
    ],
)
def test_a_file_that_collect_did_not_write_is_left_alone(out, monkeypatch, name, content):
    monkeypatch.setattr(batch, "REQUESTS_PER_FILE", 30)
    out.with_name(name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*Nothing was changed"):
        collect("fixed-decision", out=out, **BATCH)
    assert {path.name: path.read_text() for path in out.parent.iterdir()} == {name: content}
