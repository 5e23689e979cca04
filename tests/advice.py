"""Takes the commands out of what the program prints, and runs them as a user would."""

import re
import subprocess

from explain_audit.cli.main import COMMANDS, main
from tests.report.reading import parse

_COMMAND = re.compile(rf"explain-audit (?:{'|'.join(COMMANDS)})\b.*")
#: The exit codes of a command that did its work. The gate's tell the verdict.
_DONE = {"gate": (0, 1, 3)}


def commands_in(text):
    """Every command of a terminal's output or of Markdown, to the end of its line."""
    return _COMMAND.findall(text)


def commands_on_page(html):
    """The commands that a report advises. The one that made it is a record, and no advice."""
    blocks = parse(html).all("code")
    return [command for block in blocks for command in commands_in(block.text)]


def words_of(command):
    """The words that a shell makes of a command."""
    script = f"printf '%s\\0' {command}"
    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    return printed.decode().split("\0")[:-1]


def run(command, capsys, url="", model="m"):
    """Fill in the address and the model, run the command, and return what it prints."""
    filled = command.replace("--base-url URL", f"--base-url {url}")
    program, *arguments = words_of(filled.replace("--model MODEL", f"--model {model}"))
    capsys.readouterr()
    code = main(arguments)
    printed = capsys.readouterr()
    assert program == "explain-audit" and code in _DONE.get(arguments[0], (0,)), printed.err
    return printed.out
