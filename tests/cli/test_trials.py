"""Spreadsheets with one trial a row."""

import pytest

from pyident.io.read import read_data

TRIALS = "Subject;Block;Trial;Key\nAnn;1;1;L\nBob;1;1;R\nann;1;2;L\nBob;1;2;R\nAnn;2;1;R\n"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "trials").write_text(TRIALS, encoding="utf-8")
    return lambda **flags: read_data(tmp_path / "trials", columns=["key"], **flags)


def runs(reading):
    return ["".join(run) for run in reading.data.sequences]


def test_each_participant_gets_a_run(read):
    assert runs(read(by=["subject"])) == ["LLR", "RR"]
    assert runs(read(by=["subject", "2"])) == ["LL", "RR", "R"]


def test_notes_say_when_a_run_joins_what_may_not_belong_together(read):
    assert '--by "Subject" gives each a run' in read(kind="run").notes[0]
    assert '"Trial" goes back on line 6' in read(by=["subject"]).notes[-1]
    assert not any("--by" in note for note in read(by=["subject", "block"]).notes)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--by subject", "--by needs --column"),
        ("--by subject --column key --as draws", "does not go with --as draws"),
        ("--by key --column key", 'both --column and --by name "Key"'),
        ("--by subject --column key", 'line 7: the cell in "Subject" is empty'),
        ("--column subject", "remove the row, or give it a label"),
    ],
)
def test_rows_that_cannot_be_parted_are_refused(run, flags, cause):
    assert cause in run("identify", "trials", *flags.split(), trials=TRIALS + ";2;2;L\n").err
