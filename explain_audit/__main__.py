"""`python -m explain_audit` is the `explain-audit` command."""

import sys

from explain_audit.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
