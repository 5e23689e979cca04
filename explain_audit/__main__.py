"""`python -m explain_audit` is the `explain-audit` command."""

import sys

from explain_audit.cli.main import program

if __name__ == "__main__":
    sys.exit(program())
