"""Reading a CSV of 10^7 rows, against ``pandas.read_csv`` and ``value_counts``."""

import csv
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from pyident import read
from tests.benchmarks.timing import compare

ROWS = 10**7


def with_pandas(path, column):
    return pd.read_csv(path)[column].value_counts()


def files():
    rng = np.random.default_rng(0)
    die = rng.integers(1, 7, ROWS)
    sky = np.array(["sun", "rain", "fog", "snow"])[rng.integers(0, 4, ROWS)]
    rows, subject = np.arange(1, ROWS + 1), np.arange(ROWS) // 10_000
    yield "one column of numbers", {"x": die}, {}, {}
    yield "one column of words", {"x": sky}, {}, {}
    yield "row numbers and numbers", {"id": rows, "x": die}, {}, {}
    trials = {
        "subject": subject,
        "trial": rows % 10_000,
        "rt": rng.integers(200, 900, ROWS),
        "x": sky,
    }
    yield "four columns", trials, {}, {"columns": "x"}
    yield "four columns, words quoted", trials, {"quoting": csv.QUOTE_NONNUMERIC}, {"columns": "x"}


def main():
    print("pyident.read, against pandas.read_csv and value_counts (target: at most 3)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        for name, columns, saving, flags in files():
            pd.DataFrame(columns).to_csv(path, index=False, **saving)
            assert read(path, **flags).counts == with_pandas(path, "x").to_dict()
            compare(name, partial(read, path, **flags), partial(with_pandas, path, "x"), rounds=5)


if __name__ == "__main__":
    main()
