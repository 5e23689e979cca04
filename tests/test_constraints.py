"""constraints.txt has a tested version of all that pyproject.toml names."""

import tomllib
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[1]


def requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    named = chain(project["dependencies"], *project["optional-dependencies"].values())
    return [each for each in map(Requirement, named) if each.name != project["name"]]


def pins():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pairs = [line.split("==") for line in lines if line and not line.startswith("#")]
    return {name: Version(version) for name, version in pairs}


def test_each_requirement_has_a_pin_that_satisfies_it():
    pinned = pins()
    assert set(pinned) == {each.name for each in requirements()}
    assert [each for each in requirements() if pinned[each.name] not in each.specifier] == []


def test_no_pin_names_a_build_for_one_platform():
    assert [name for name, version in pins().items() if version.local] == []


def test_installing_the_package_keeps_a_newer_pytorch():
    [torch] = (each for each in requirements() if each.name == "torch")
    assert "99.0" in torch.specifier
