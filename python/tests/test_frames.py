"""Every kind of table gives the same fit, and gets results of its own kind."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pairfit

# Zoë beats Bob three times in four, so she leads by ln 3 with a variance of 1/3 + 1.
DUELS = {"winner": ["Zoë", "Zoë", "Zoë", "Bob"], "loser": ["Bob", "Bob", "Bob", "Zoë"]}
LEAD = math.log(3)

KINDS: dict[str, tuple[Callable[[Any], Any], type]] = {
    "dict": (dict, dict),
    "pandas": (pd.DataFrame, pd.DataFrame),
    "pandas objects": (lambda data: pd.DataFrame(data, dtype=object, index=[9, 4, 7, 1]), pd.DataFrame),
    "pandas categories": (lambda data: pd.DataFrame(data, dtype="category"), pd.DataFrame),
    "polars": (pl.DataFrame, pl.DataFrame),
    "polars lazy": (pl.LazyFrame, pl.DataFrame),
    "polars categories": (lambda data: pl.DataFrame(data).cast(pl.Categorical), pl.DataFrame),
    "pyarrow": (pa.table, pa.Table),
    "pyarrow stream": (lambda data: pa.table(data).to_reader(max_chunksize=1), pa.Table),
    "duckdb": (lambda data: duckdb.from_arrow(pa.table(data)), duckdb.DuckDBPyRelation),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_goes_in_and_comes_out(kind: str) -> None:
    make, expected = KINDS[kind]
    fit = pairfit.fit(make(DUELS), reference="Bob")
    assert isinstance(fit.abilities, expected)
    assert isinstance(fit.coefficients, expected)
    abilities = pa.table(fit.abilities).to_pydict()
    assert (abilities["player"], abilities["rank"]) == (["Zoë", "Bob"], [1, 2])
    assert abilities["ability"] == pytest.approx([LEAD, 0])
    assert fit.covariance() == pytest.approx(np.array([[4 / 3, 0], [0, 0]]))
    # The residuals read the table again.
    assert pa.table(fit.residuals().rows)["fitted"].to_pylist() == pytest.approx([0.75, 0.75, 0.75, 0.25])


def test_a_path_gives_the_frames_that_are_asked_for(tmp_path: Path) -> None:
    pd.DataFrame(DUELS).to_csv(tmp_path / "duels.csv", index=False)
    assert isinstance(pairfit.fit(tmp_path / "duels.csv").abilities, pd.DataFrame)
    assert pairfit.fit(str(tmp_path / "duels.csv"), frames="polars").abilities["player"][0] == "Zoë"


@pytest.mark.parametrize(
    ("wins", "options", "best"),
    [
        (np.array([[0, 1], [3, 0]]), {}, "1"),
        ([[0, 3], [1, 0]], {}, "0"),
        (pd.crosstab(pd.Series(DUELS["winner"]), pd.Series(DUELS["loser"])), {"matrix": True}, "Zoë"),
        (pd.DataFrame([[0, 1], [3, 0]], index=["a", "b"], columns=["a", "b"]), {}, "b"),
        (pd.DataFrame([[0, 1], [3, 0]]), {"matrix": True}, "1"),
    ],
)
def test_in_a_matrix_the_row_beats_the_column(wins: Any, options: dict[str, Any], best: str) -> None:
    top = pairfit.fit(wins, **options).abilities.iloc[0]
    assert (top.player, top.ability) == (best, pytest.approx(LEAD / 2))


SIZES = ["small", "large"]


@pytest.mark.parametrize(
    ("traits", "term", "sign"),
    [
        (pd.DataFrame({"size": pd.Categorical(SIZES, SIZES)}, index=["Bob", "Zoë"]), "size[large]", 1),
        (
            pl.DataFrame({"id": ["Bob", "Zoë"], "size": pl.Series(SIZES, dtype=pl.Enum(SIZES))}),
            "size[large]",
            1,
        ),
        (
            pl.DataFrame({"id": ["Bob", "Zoë"], "size": pl.Series(SIZES, dtype=pl.Categorical)}),
            "size[small]",
            -1,
        ),
        ({"id": ["Bob", "Zoë"], "size": SIZES}, "size[small]", -1),
        (pd.DataFrame({"size": pd.cut([5, 15], [0, 9, 20])}, index=["Bob", "Zoë"]), "size[(9, 20]]", 1),
    ],
)
def test_the_first_category_is_the_baseline(traits: Any, term: str, sign: int) -> None:
    found = pairfit.fit(DUELS, players=traits, formula="size", se="model").coefficients
    assert (found["term"], found["estimate"]) == ([term], [pytest.approx(sign * LEAD)])


def test_mixed_and_unused_columns_read_as_in_a_file() -> None:
    frame = pd.DataFrame({"winner": [7, 7, 7, "x", None], "loser": ["x", "x", "x", 7, "x"]})
    frame["talk"] = [[{"role": "user"}], {}, 1, object(), pd.NA]
    with pytest.warns(pairfit.PairfitWarning, match="row 5"):
        top = pairfit.fit(frame).abilities.iloc[0]
    assert (top.player, top.ability) == ("7", pytest.approx(LEAD / 2))


def test_unused_columns_of_polars_may_have_any_type() -> None:
    frame = pl.DataFrame({**DUELS, "talk": [[{"role": None}]] * 4}).with_columns(gap=None, id=pl.lit(1, pl.Int128))
    assert pairfit.fit(frame).abilities["ability"][0] == pytest.approx(LEAD / 2)
    with pytest.raises(pairfit.DataError, match="`talk` is of type"):
        pairfit.fit(frame, weights="talk")


@pytest.mark.parametrize(
    "table", [3, {"winner": ["a"], "loser": []}, np.zeros(3), np.ones((2, 3)), pd.Series([1]), [{"a": 1}]]
)
def test_what_is_no_table_is_a_data_error(table: Any) -> None:
    with pytest.raises(pairfit.DataError):
        pairfit.fit(table)
