"""The published data sets read without flags."""

import pytest

from pyident.data.kinds import Corpus, Draws, Run
from pyident.io.read import read_data


@pytest.mark.parametrize(
    ("name", "n", "outcome", "count"),
    [
        ("VGAM_ruge.csv", 2608, 0, 57),
        ("hwde_mendelABC.csv", 639, ("Aa", "Bb", "Cc"), 78),
        ("moby_dick_word_counts.txt", 18855, 1, 9161),
        ("vcd_HorseKicks.csv", 200, 0, 109),
        ("vcd_Saxony.csv", 6115, 0, 3),
        ("vcd_VonBort.csv", 280, 0, 144),
        ("vcd_WeldonDice.csv", 26306, 0, 185),
    ],
)
def test_counts(shared_data, name, n, outcome, count):
    data = read_data(shared_data / "counts" / name).data
    assert (type(data), data.n, data.counts[outcome]) == (Draws, n, count)


def test_runs(shared_data):
    paths = sorted((shared_data / "runs").glob("*.[td][xa]t"))
    assert paths
    for path in paths:
        assert read_data(path).data == Run(map(int, path.read_text().strip()))


def test_the_column_that_was_taken_is_named(shared_data):
    reading = read_data(shared_data / "counts/vcd_VonBort.csv")
    assert reading.notes[0].startswith('Took "deaths"')


def test_corpora(shared_data):
    paths = sorted((shared_data / "languages").glob("*-100.txt"))
    assert paths
    for path in paths:
        rows = (line.split("\t") for line in path.read_text().splitlines())
        assert read_data(path).data == Corpus({string: int(count) for string, count in rows})


@pytest.mark.parametrize(("name", "n"), [("9.pautomac.train", 20_000), ("24.pautomac.test", 1000)])
def test_pautomac(shared_data, name, n):
    path = shared_data / "pautomac" / name
    rows = [tuple(map(int, line.split()[1:])) for line in path.read_text().splitlines()[1:]]
    assert len(rows) == n
    assert read_data(path).data == Corpus(rows)
