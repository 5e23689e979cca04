"""spaCy loads PyTorch for its own models, which a command never uses."""

import subprocess
import sys

SCRIPT = """
import importlib.util, sys
from explain_audit.core.pytorch import declare_own_process
from explain_audit.text.tokens import tokenize

declare_own_process()
assert len(tokenize("C/C++")) == 3
assert "spacy" in sys.modules and "torch" not in sys.modules
assert importlib.util.find_spec("torch")
"""


def test_a_process_of_our_own_tokenizes_without_pytorch_and_can_still_import_it():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
