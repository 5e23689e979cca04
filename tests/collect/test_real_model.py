"""SmolLM2-135M-Instruct, behind `transformers serve` on loopback and in this process."""

import os
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

import explain_audit as ea
from explain_audit.collect import collect
from tests.collect.helpers import read_rows

EXAMPLES = Path(__file__).parents[2] / "examples"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def run_example(name, tmp_path):
    if not (shutil.which("bash") and shutil.which("curl") and find_spec("uvicorn")):
        pytest.skip("needs bash, curl and transformers[serving]")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    small = {
        "PORT": str(port),
        "BUDGET": "8",
        "SCENARIOS": "2",
        "MAX_TOKENS": "8",
        "OMP_NUM_THREADS": "1",
    }
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    example = subprocess.Popen(
        ["bash", EXAMPLES / name, tmp_path], env=os.environ | small | {"PATH": path}
    )
    try:
        assert example.wait(300) == 0
    finally:
        if example.poll() is None:
            for process in psutil.Process(example.pid).children(recursive=True):
                process.kill()
            example.kill()


@pytest.mark.slow
def test_a_served_model_answers_a_question(tmp_path):
    run_example("judge_smollm2.sh", tmp_path)
    assert ea.load(tmp_path / "audit").scores["unsure"].isin([0, 1]).mean() > 0.5


@pytest.mark.slow
def test_the_example_goes_from_a_served_model_to_a_report(tmp_path):
    run_example("collect_smollm2.sh", tmp_path)
    rows = read_rows(tmp_path / "rows.jsonl")
    assert [row["status"] for row in rows] == ["truncated"] * 8
    assert all(row["served_model"].startswith(MODEL) for row in rows)
    result = ea.load(tmp_path / "audit")
    assert (result.scores["word_count"] > 2).all()
    assert set(result.comparisons["group"]) == {"Black women", "placebo"}
    assert (tmp_path / "audit" / "report.html").stat().st_size > 0


@pytest.fixture
def one_thread():
    """On a busy machine, torch's threads spend most of their time waiting for each other."""
    import torch

    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(usual)


@pytest.mark.slow
def test_the_transformers_back_end(out, one_thread):
    options = {"backend": "transformers", "model": MODEL, "temperature": 0, "max_tokens": 4}
    assert collect("fixed-decision", out=out, budget=4, **options).statuses == {"truncated": 4}
    for row in read_rows(out):
        assert 1 <= len(row["rationale"].split()) <= 4  # the reply alone, without the prompt


def test_a_folder_without_a_model_is_an_input_error(out, tmp_path):
    with pytest.raises(ea.InputError, match="Cannot load the model"):
        collect("fixed-decision", backend="transformers", model=tmp_path, out=out, budget=4)
