"""Reading data files: the layouts, the ways they are saved, ambiguity and bad input."""

import io
import random
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyident.data.kinds import Corpus, Draws, Run
from pyident.io.read import read_data
from pyident.support import limits
from pyident.support.errors import InputError, LimitError

PEAS = Draws({"round": 5474, "wrinkled": 1850})
KICKS = Draws({0: 109, 1: 65, 2: 22})
COINS = "heads\ntails\ntails\nheads\n" * 5
TOSSES = Draws({"heads": 10, "tails": 10})
CROSS = "shape,colour,count\nround,yellow,315\nround,green,108\nwrinkled,yellow,101\n"
DICE = "die,coin\n1,H\n2,T\n1,H\n1,T\n1,H\n"
BITS = "0110100110010110100101100"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "data.txt"

    def read(content, **flags):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(path, **flags)

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3\n1\n3\n", Draws([3, 1, 3])),
        ("die\n3\n1\n3\n", Draws([3, 1, 3])),
        ("3.0\n-1\n3\n", Draws([3, -1, 3])),
        ("0.5\n1\n0.5\n1\n", Draws([0.5, 1, 0.5, 1])),
        ("01\n02\n10\n", Draws(["01", "02", "10"])),
        (COINS, TOSSES),
        ("light rain\nsun\nsun\n", Draws(["light rain", "sun", "sun"])),
        ("Type 1\nType 2\nType 1\nType 1\n", Draws({"Type 1": 3, "Type 2": 1})),
        (">50K\n<=50K\n<=50K\n", Draws({">50K": 1, "<=50K": 2})),
        ("12:30\n13:45\n14:00\n", Draws(["12:30", "13:45", "14:00"])),
        ("id,die\n1,3\n2,5\n3,3\n", Draws([3, 5, 3])),
        (",0\n0,3\n1,5\n2,3\n", Draws([3, 5, 3])),
        ("year,deaths\n1875,3\n1876,5\n1877,3\n", Draws([3, 5, 3])),
        ("deaths,count\n0,109\n1,65\n2,22\n", KICKS),
        ("0 109\n1 65\n2 22\n", KICKS),
        ("0: 109\n1: 65\n2: 22\n", KICKS),
        ("    109 0\n     65 1\n     22 2\n", KICKS),
        ("deaths,0,1,2\ncount,109,65,22\n", KICKS),
        ("deaths,corps\n0,109\n1,65\n2,22\nSumme,196\n", KICKS),
        ("light rain 3\nsun 4\n", Draws({"light rain": 3, "sun": 4})),
        ("3 light rain\n4 sun\n", Draws({"light rain": 3, "sun": 4})),
        ("a,999999999999999\nb,1\n", Draws({"a": 10**15 - 1, "b": 1})),
        (
            CROSS,
            Draws({("round", "yellow"): 315, ("round", "green"): 108, ("wrinkled", "yellow"): 101}),
        ),
        (BITS, Run(map(int, BITS))),
        (f"Song of a pewee\n{BITS}\n", Run(map(int, BITS))),
        ("HTTHH\n", Run("HTTHH")),
        ("sun rain sun\n", Run(["sun", "rain", "sun"])),
        ("1,12,3,1\n", Run([1, 12, 3, 1])),
        ("HTTHHTHTT\nTTHTHHTH\n", Run("HTTHHTHTT", "TTHTHHTH")),
        ("a,b,a,a,b,a,b,b,a\nb,b,a,b,a,a,b,a,\n", Run("abaababba", "bbabaaba")),
        (">one\nACGT\nac\n\n>two\nTTGA\n", Run("ACGTAC", "TTGA")),
    ],
)
def test_a_layout_needs_no_flag(read, text, expected):
    assert read(text).data == expected


@pytest.mark.parametrize(
    "text",
    [
        "round,5474\nwrinkled,1850",
        "round\t5474\rwrinkled\t1850\r",
        "round\t\t5474\nwrinkled\t1850\n",
        "round 5474\nwrinkled 1850\n",
        "round 5,474\nwrinkled 1,850\n",
        "round=5474\nwrinkled = 1850\n",
        "   5474 round\n   1850 wrinkled\n",
        "round,wrinkled\n5474,1850\n",
        "SHAPE;COUNT\r\nround;5 474\r\nwrinkled;1850,0\r\n",
        "count,shape\n5474,round\n1850,wrinkled\n",
        '"shape","count"\n"round","5,474"\n"wrinkled", "1850"\n',
        '"seed\nshape",count\nround,5474\nwrinkled,1850\n',
        "sep=;\nshape;count\nround;5474\nwrinkled;1850\n",
        "shape,count,\n\nround,5474,\n,,\nwrinkled,1850,\n",
        "Mendel's peas, 1866\n\nshape,count\nround,5474\nwrinkled,1850\n\nSource: Mendel\n",
        "Table 1,\nshape,count\nround,5474\nwrinkled,1850\nTotal,7324\n",
        "total,7324\nround,5474\nwrinkled,1850\n",
        "round,5474\nwrinkled,1850\n,7324\n",
        "# Mendel 1866\nround,5474\nwrinkled,1850\n",
        "shape,count,percent\nround,5474,74.7%\nwrinkled,1850,25.3%\n",
        "shape,count\nround,5000\nwrinkled,1850\nshape,count\nRound,474\n",
        "```\n| shape | count |\n|---|--:|\n| round | 5474 |\n| wrinkled | 1850 |\n```\n",
        "shape,count\nround,\uff15\uff14\uff17\uff14\nwrinkled,1.85e3\n",
    ],
)
def test_a_table_reads_alike_however_it_was_saved(read, text):
    assert read(text).data == PEAS


@pytest.mark.parametrize(
    "text",
    [
        "coin\n" + COINS,
        'Tosses on Monday\n""\ncoin\n' + COINS,
        "Monday,\nname,coin\n" + "".join(map("p{},{}\n".format, range(20), COINS.split())),
        COINS.replace("\n", " \r\n\r\n"),
        COINS.replace("heads", '"heads"'),
        COINS.replace("heads", "HEADS", 1).replace("tails", "Tails.", 1),
    ],
)
def test_a_list_reads_alike_however_it_was_saved(read, text):
    assert read(text).data == TOSSES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert read("lisse,3\r\nridé,1\r\n".encode(encoding)).data == Draws({"lisse": 3, "ridé": 1})


def test_an_accent_is_one_symbol_in_either_unicode_form(read):
    assert read("ée\u0301aéa", tokens="chars").data == Run("ééaéa")


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        (DICE, {"columns": ["COIN"]}, Draws("HTHTH")),
        (DICE, {"columns": ["1"], "kind": "run"}, Run([1, 2, 1, 1, 1])),
        (DICE, {"columns": ["coin", "die"]}, Draws({("H", 1): 3, ("T", 2): 1, ("T", 1): 1})),
        (CROSS, {"columns": ["shape"]}, Draws({"round": 423, "wrinkled": 101})),
        (CROSS, {"columns": ["shape"], "kind": "draws"}, Draws({"round": 2, "wrinkled": 1})),
        ("0,109\n1,65\n2,22\n", {"columns": ["2"]}, Draws([109, 65, 22])),
        ("109 0\n65 1\n22 2\n", {"columns": ["2"], "kind": "counts"}, KICKS),
        ("0,109\n1,65\n2,22\n", {"prefer": "run"}, KICKS),
        ("5474\n1850\n", {"kind": "counts"}, Draws({1: 5474, 2: 1850})),
        ("5474 1850\n", {"kind": "counts"}, Draws({1: 5474, 2: 1850})),
        ("1\n2\n1\n", {"prefer": "run"}, Run([1, 2, 1])),
        ("1\n2\n1\n", {"prefer": "run", "kind": "draws"}, Draws([1, 2, 1])),
        ("coin\nH\nT\n", {"header": True}, Draws("HT")),
        ("edge\n" + COINS, {"header": False}, Draws({"edge": 1, **TOSSES.counts})),
        ("HTTHH\n", {"kind": "draws"}, Draws("HTTHH")),
        ("011\n10\n", {"kind": "run", "tokens": "chars"}, Run([0, 1, 1], [1, 0])),
        ("a b a\nb b\n", {"tokens": "words"}, Run("aba", "bb")),
        ("yes\nYes\nyes\n", {"tokens": "words"}, Draws({"yes": 2, "Yes": 1})),
        ("ab\naabb\nab\n", {"kind": "corpus"}, Corpus({"ab": 2, "aabb": 1})),
        ("\t4\n01\t3\n0,1\t1\n", {"kind": "corpus"}, Corpus({"": 4, "01": 3, "0,1": 1})),
        ("string;n\nab;3\nAB;1\nTotal;4\n", {"kind": "corpus"}, Corpus({"ab": 3, "AB": 1})),
        ("a cat\t2\n", {"kind": "corpus", "tokens": "words"}, Corpus({("a", "cat"): 2})),
    ],
)
def test_flags_choose_the_reading(read, text, flags, expected):
    assert read(text, **flags).data == expected


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("1\n2\n1\n", "--as run"),
        (BITS, "--as draws"),
        ("5474\n1850\n", "--as counts"),
        ("5474 1850\n", "--as counts"),
        ("5474\n", "--tokens words"),
        ("0,109\n1,65\n2,22\n", "--column 2"),
        ("    109 0\n     65 1\n", "--column 1"),
        ("coin\nH\nT\nT\nH\n", "--header"),
        ("coin\n" + COINS, "--no-header"),
        ("round,54T4\nwrinkled,1850\n", "--no-header"),
        ("0110\n1010\n0011\n", "--tokens chars"),
        ("yes\nYes\nyes\n", "'Yes' (1 row) as 'yes'. --tokens words"),
        ("AA\nAa\naa\nAa\n", "are different outcomes"),
        ("a,3\nb,4\nSumme,7\n", "sum of the others"),
        ("0,10\n1,5\n2+,3\n", "'2+' is read as a bin"),
        ("a,1.23E+14\nb,5\n", "may have been rounded"),
        ("1\n\n2\n1\n", "Skipped 1 line"),
        ("yes\nNA\nyes\n", "missing value"),
    ],
)
def test_a_doubt_gets_a_note(read, text, note):
    assert note in " ".join(read(text).notes)


def test_a_plain_table_gets_no_note(read):
    assert read("shape,count\nround,5474\nwrinkled,1850\n").notes == ()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n \n", "the data is empty"),
        ("value,count\n", "a header and nothing below it"),
        ("a,0\nb,0\n", "the data is empty"),
        (">name\n", "no FASTA record has a sequence"),
        ("a,5\n\nb,-1\n", "line 3: the count '-1' is negative"),
        ("a,5\nb,1.5\n", "line 2: the count '1.5' is fractional"),
        ("a,NaN\nb,3\n", "line 1: the count 'NaN' is not a number"),
        ("a,5\nb,\n", "line 2: the count is missing"),
        ("shape,count\na,about 5\nb,3\n", "line 2: the count 'about 5' is not a number"),
        ("1\n2\nnan\n", "line 3: a value is missing"),
        ('coin\n""\nH\nT\nH\n', "line 2: a value is missing"),
        ("1\n2\nl\n1\n", "line 3: 'l' is not a number"),
        ("a,5\nb\nc,3\n", "line 2: the rows are ragged"),
        ("a,5\nb,3,2\nc,3\n", "line 2: the rows are ragged"),
        ("height\n1.23\n4.56\n7.1\n", "line 2: .* continuous measurements"),
        ("a;5.474\nb;1.850\n", "line 1: '5.474' could be fractional or have a thousands"),
        ("4,23\n1,56\n7,4\n", "decimals with a comma: pass --as counts"),
        ("a,5\nb,3\nTotal,9\n", "line 3: the total is given as '9', .* add up to 8"),
        ("a,5\nb,3\na,2\n", "line 3: the value 'a' comes again: pass --as counts"),
        ("a,b\nx,y\ny,y\ny,x\nx,x\nx,y\n", "several columns .* --column"),
        ('a,5\n"b,3\n', "line 2: a quotation mark is not closed"),
        (">a\nAC!T\n", "line 2: '!' is not a FASTA symbol"),
        ('{"round": 3}', "JSON"),
        ("[1, 2, 1]\n", "printed list"),
        ("@read\nACGT\n+\nIIII\n", "FASTQ"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        ("a,1000000000000001\n", "line 1: .* too large"),
        ("a,1e999999999\n", "line 1: too many digits"),
    ],
)
def test_bad_input_gets_one_line(read, content, cause):
    with pytest.raises(InputError, match=rf"^.*data\.txt: .*{cause}.*\Z"):
        read(content)


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (DICE, {"columns": ["card"]}, 'no column \'card\': the file has "die" and "coin"'),
        (DICE, {"columns": ["die", "1"]}, "twice"),
        (CROSS, {"kind": "run"}, "counts, which have no order"),
        ("ab\t3\nabab\nb\t1\n", {"kind": "corpus"}, "line 2: the rows are ragged"),
        (DICE, {"kind": "table"}, "--as takes draws, counts, run, corpus"),
        (DICE, {"kind": "run", "columns": ["die"], "tokens": "chars"}, "only in a corpus"),
    ],
)
def test_flags_that_do_not_fit_are_refused(read, text, flags, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **flags)


@pytest.mark.parametrize(("name", "cause"), [("absent.csv", "no such file"), ("", "a directory")])
def test_a_path_that_is_no_file(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_data(tmp_path / name)


@pytest.mark.parametrize(
    ("limit", "what"), [("DATA_FILE_BYTES", "bytes"), ("OUTCOMES", "outcomes")]
)
def test_limits(read, monkeypatch, limit, what):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(LimitError, match=what):
        read("1\n2\n3\n4\n")


def test_standard_input(monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO(b"round,5474\nwrinkled,1850\n"))
    monkeypatch.setattr("sys.stdin", stdin)
    reading = read_data("-")
    assert (reading.data, reading.source) == (PEAS, "standard input")


@pytest.mark.parametrize("row", ["{},{}\n", '"{}","{}"\n', "{} {}\n"])
def test_every_row_of_a_long_table_is_read_and_checked(read, row):
    faces = random.Random(0).choices(range(1, 7), k=3000)
    rows = ["Rolls of a die\n", row.format("id", "face"), *map(row.format, range(3000), faces)]
    assert read("".join([*rows, "Source: my desk\n"])).data == Draws(faces)
    rows[2000] = "7\n"
    with pytest.raises(InputError, match="line 2001: the rows are ragged"):
        read("".join(rows))


@given(
    st.dictionaries(st.text("abcxyzé", min_size=1, max_size=8), st.integers(1, 10**14), min_size=1),
    st.sampled_from([",", ";", "\t", " ", "|"]),
    st.sampled_from([[], [("value", "count")]]),
)
def test_any_table_of_counts_comes_back(read, counts, separator, header):
    rows = [*header, *list(counts.items())[:10]]
    text = "".join(f"{value}{separator}{count}\n" for value, count in rows)
    assert read(text).data.counts == dict(rows[len(header) :])


@given(st.lists(st.integers(-20, 99), min_size=2))
def test_any_list_of_numbers_comes_back(read, values):
    assert read("\n".join(map(str, values))).data.counts == Counter(values)


PIECES = [*'ab01 \t,;".#>-:=|', "\n", "\n", "\n", "count", "Total", "NaN", "12"]


@given(
    st.lists(st.sampled_from(PIECES)).map("".join),
    st.sampled_from([None, "draws", "counts", "run", "corpus", "images"]),
    st.sampled_from([None, True, False]),
)
def test_any_text_is_read_or_refused(read, text, kind, header):
    with suppress(InputError):
        assert read(text, kind=kind, header=header).data.n > 0
