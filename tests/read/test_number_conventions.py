"""A column of scores is read under one decimal mark, or its first doubtful cell is named."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explain_audit import InputError
from explain_audit.core.rows import SUPPLIED
from tests.read.helpers import read, values


def limits(data):
    return values(read(data, need_groups=False, score_columns="limit"), SUPPLIED + "limit")


def table(cells):
    return pd.DataFrame({"rationale": "It is fine.", "limit": cells})


def saved(folder, cells, separator):
    table(cells).to_csv(folder / "a.csv", sep=separator, index=False)
    return folder / "a.csv"


@pytest.mark.parametrize("separator", ";,\t")
@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["950", "1.200", "87,5"], [950, 1200, 87.5]),
        (["950 €", "1.200 €", "1.250.000 €"], [950, 1200, 1_250_000]),
        (["1,250", "2,0", "-3.000"], [1.25, 2, -3000]),
        (["$950.00", "$1,200"], [950, 1200]),
        (["0.125", "1.250", "2.375"], [0.125, 1.25, 2.375]),
        (["950", "1.200", "2.0"], [950, 1.2, 2]),
        (["950", "1 200", "1’300"], [950, 1200, 1300]),
    ],
)
def test_the_other_cells_settle_a_doubtful_one(tmp_path, cells, numbers, separator):
    assert limits(saved(tmp_path, cells, separator)) == numbers


@pytest.mark.parametrize("separator", ";,\t")
@pytest.mark.parametrize(
    "cells", [["950", "1.200"], ["950", "1,200"], ["7,5", "1.200", "0.5"], ["80 €", "1.200 €"]]
)
def test_a_cell_that_stays_doubtful_is_named(tmp_path, cells, separator):
    with pytest.raises(InputError, match=r"line 3: '1.200.* could be 1\.2 or 1200.* add a 0"):
        limits(saved(tmp_path, cells, separator))


@pytest.mark.parametrize("cells", [["950", "1.234"], ["41.700", "38.250"]])
def test_between_semicolons_a_point_needs_proof(tmp_path, cells):
    with pytest.raises(InputError, match="could be"):
        limits(saved(tmp_path, cells, ";"))


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("cells", [["1.250", "2.375", "3.000"], ["1", "1.125", "2"]])
def test_elsewhere_three_decimals_need_none(tmp_path, cells, separator):
    assert limits(saved(tmp_path, cells, separator)) == list(map(float, cells))


def test_real_numbers_are_never_in_doubt(tmp_path):
    numbers = [950, 1.125, 1.2e3, 12.375]
    table(numbers).to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    table(numbers).to_parquet(tmp_path / "a.parquet")
    table(numbers).to_excel(tmp_path / "a.xlsx", index=False)
    for data in (table(numbers), *tmp_path.iterdir()):
        assert limits(data) == numbers


@given(st.lists(st.integers(-(10**9), 10**9), max_size=6), st.booleans())
def test_numbers_survive_either_convention(thousandths, in_german):
    numbers = [0.5, *(each / 1000 for each in thousandths), *thousandths]
    cells = [f"{number:,}" for number in numbers]
    if in_german:
        cells = [cell.translate(str.maketrans(".,", ",.")) for cell in cells]
    assert limits(table(cells)) == numbers
