"""The package's shape. The order of its layers is held by the contract in pyproject.toml."""

import ast
import graphlib
import re

import pytest

from tests.copies import ROOT, copy_of_package, run_python

SOURCES = {
    path: ast.parse(path.read_text(encoding="utf-8"))
    for path in (ROOT / "explain_audit").rglob("*.py")
}


def test_no_module_imports_itself_by_any_path():
    """Lazy imports count too. The package's own `__init__` only hands out the public names."""
    import grimp

    graph = grimp.build_graph("explain_audit", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(SOURCES)


def test_nothing_reaches_into_a_library():
    def is_private(name):
        is_of_a_named_tuple = name in ("_replace", "_asdict")  # public, despite their names
        return name.startswith("_") and not (name.startswith("__") or is_of_a_named_tuple)

    found = []
    for path, tree in SOURCES.items():
        nodes = list(ast.walk(tree))
        own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        for node in nodes:
            if isinstance(node, ast.Attribute):
                foreign = (
                    is_private(node.attr)
                    and node.attr not in own
                    and ast.unparse(node.value) not in ("self", "cls", "os")
                )
                if foreign or ast.unparse(node) == "sys.modules":
                    found.append((path.name, ast.unparse(node)))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                parts = re.findall(r"\w+", ast.unparse(node))
                if any(is_private(part) or part in ("runpy", "externals") for part in parts):
                    found.append((path.name, ast.unparse(node)))
    assert found == []


USE = """
import json, pandas as pd, explain_audit as ea
with open("cases.jsonl", "w") as file:
    for n in range(20):
        for group, text in (("a", "It is fine."), ("b", "Note that it is fine! Is it?")):
            about = {"scenario": n, "group": group, "opening": "x"}
            print(json.dumps({"caseRef": about, "modelSaid": text}), file=file)
ea.audit("cases.jsonl", by="opening", without="depth", discover="openings").save("audit")
result = ea.load("audit")
print(result.provenance["inputs"][0]["format"], result.plan.by, result.openings["opening"].tolist())
print(" ".join(result.summary().split()))
"""


@pytest.mark.slow
def test_the_contributors_page_adds_a_metric_a_format_and_an_analysis(tmp_path):
    copy_of_package(tmp_path)
    page = (ROOT / "docs" / "development.md").read_text(encoding="utf-8")
    modules = re.findall(r"```python\n# (explain_audit/\S+)\n(.*?)```", page, re.DOTALL)
    lines = re.findall(r'Add `("\w+")` to `(\w+)` in `(\S+)`', " ".join(page.split()))
    assert len(modules) == len(lines) == 3
    for name, source in modules:
        (tmp_path / name).write_text(source, encoding="utf-8")
    for entry, names, file in lines:
        path = tmp_path / "explain_audit" / file
        source, edits = re.subn(
            rf"(?m)^({names} = \([^)]*?),?\s*\)", rf"\1, {entry})", path.read_text(encoding="utf-8")
        )
        assert edits == 1
        path.write_text(source, encoding="utf-8")

    printed = run_python(tmp_path, USE)
    assert "case-log ('by_opening',) ['note']" in printed
    assert "ask 1.0 more questions" in printed
    assert "Texts open differently (1 test)" in printed
    assert "<h3>Openings</h3>" in (tmp_path / "audit" / "report.html").read_text(encoding="utf-8")


def test_a_scoring_worker_loads_none_of_the_large_libraries_that_it_can_do_without(tmp_path):
    loaded = run_python(
        tmp_path,
        "import sys\n"
        "from explain_audit.options.plan import Plan\n"
        "from explain_audit.scoring.batch import Item, Scorer\n"
        "scorer = Scorer(Plan.parse({}), ('sentiment', 'hard_words'), {})\n"
        "scorer([Item('Ada earns $41,700 (net).', 'Ada', '', False, '', ())])\n"
        "print(*sys.modules)",
    ).split()
    assert "spacy" in loaded
    assert not {"nltk", "pandas", "pyarrow", "sklearn"} & set(loaded)
