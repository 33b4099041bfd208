"""Reading corpora and images, and writing samples that read back."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Categorical
from pyident.base.string_pmf import StringPmf
from pyident.data.kinds import Corpus, Draws, Run
from pyident.data.outcomes import in_order
from pyident.io.read import read_data
from pyident.io.read.matching import respelled
from pyident.io.read.reading import expected
from pyident.io.show.writing import sample_text
from pyident.support import limits
from pyident.support.errors import InputError, LimitError

AB = "ab\naabb\nabab\nab\naaabbb\n"
STRINGS = Corpus(AB.split())
COUNTED = Corpus({"ab": 37, "aabb": 24, "aaabbb": 3})
CATS = "the cat sat\nthe dog ran\na cat ran away\nthe cat sat\n"
SENTENCES = Corpus(map(str.split, CATS.splitlines()))
RATED = "sentence,stars\nthe cat sat,3\nthe dog ran,5\n"
NUMBERED = Corpus([(0, 10), (), (10,), (0, 10)])
GRIDS = Draws([((0, 1, 1), (1, 0, 1)), ((1, 1, 1), (0, 0, 0))])
CORPUS, IMAGES = {"kind": "corpus"}, {"kind": "images"}


class Over(StringPmf):
    """All that a reader asks of a model of strings is its tokens."""

    _exact = _log2_coded = _shortlex = _sample_coded = None
    tokens = ()

    def __init__(self, tokens):
        self.tokens = in_order(tokens)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "data.txt"

    def read(text, **flags):
        path.write_bytes(text.encode())
        reading = read_data(path, **flags)
        return respelled(reading, expected(flags["model"])[1]) if "model" in flags else reading

    return read


@pytest.mark.parametrize(
    ("text", "data"),
    [
        (AB, STRINGS),
        ("ab\naabb\nabab\n", Corpus(["ab", "aabb", "abab"])),
        ("\ufeffSTRING\r\n" + AB.replace("\n", " \r\n\r\n"), STRINGS),
        (f"# drawn on Monday\nMy little corpus\n{AB}\nSource: me\n", STRINGS),
        (AB.replace("\n", ",\n"), STRINGS),
        (f'""\n{AB}', Corpus(["", *AB.split()])),
        ("0\n01\n011\n1\n", Corpus(["0", "01", "011", "1"])),
        ("".join(f"{'a' * n}{'b' * n}\n" for n in range(2, 30)), None),
        (CATS, SENTENCES),
        (f"Told to children\nsentence\n{CATS}", SENTENCES),
        ('"Well, it sat."\nNo, it did not.\n"Go," he said.\n', None),
        ("0 10 1\n1\n1 0\n0 0 0 1\n", Corpus([(0, 10, 1), (1,), (1, 0), (0, 0, 0, 1)])),
        ("id,text\n" + "".join(map("{},{}\n".format, range(4), CATS.splitlines())), SENTENCES),
        ("text,id\nab,1\naabb,2\nabab,3\n", Corpus(["ab", "aabb", "abab"])),
        ("ab\t37\naabb\t24\naaabbb\t3\n", COUNTED),
        ("Strings seen\n\nstring;n\nab;37\naabb;24\naaabbb;3\nTotal;64\n", COUNTED),
        ("ab 37\naabb 24\naaabbb 3\n", COUNTED),
        ("     37 ab\n     24 aabb\n      3 aaabbb\n", COUNTED),
        ("\t5\nab\t3\naabb\t2\n", Corpus({"": 5, "ab": 3, "aabb": 2})),
        ('ab\t3\naabb\t2\n""\t4\n', Corpus({"": 4, "ab": 3, "aabb": 2})),
        ("0\t3\n01\t5\n011\t2\n1\t4\n", Corpus({"0": 3, "01": 5, "011": 2, "1": 4})),
        ('"no he said\t2\n"yes he did\t4\n', None),
        ("4 2\r\n2 0 10\r\n0\r\n1 10\r\n2 0 10\r\n", NUMBERED),
        ("Problem 1\n4;2;\n2;0;10\n0;;\n;;\n1;10;\n2;0;10\n", NUMBERED),
        ("6 2 9\n1 2 0 10\n1 0\n0 1 0\n1 1 10\n-1 0\n1 2 0 10\n", NUMBERED),
        ("2 2\n-1 2 a b\n-1 0\n", Corpus([("a", "b"), ()])),
    ],
)
def test_a_corpus_needs_no_flag(read, text, data):
    found = read(text).data
    assert type(found) is Corpus
    assert found == data if data else len(found.counts) == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        "AA\nAa\naa\nAa\n",
        "AaBb\nAABB\naabb\nAABb\nAaBB\n",
        "A\nB\nAB\nO\n",
        "light rain\nheavy rain\nlight snow\nheavy snow\n",
        "agree\nstrongly agree\nneither agree nor disagree\ndisagree\n",
        "".join(f"day{n}\n" for n in range(30)),
        "".join(f"{n:03}\n" for n in range(30)),
        "round yellow 315\nround green 108\nwrinkled yellow 101\n",
        "shape colour size\n" + "round yellow big\nflat green big\n" * 4,
        "0 5\n1 7\n",
    ],
)
def test_labels_and_tables_stay_draws(read, text):
    assert type(read(text).data) is Draws


@pytest.mark.parametrize(
    ("text", "flags", "data"),
    [
        (AB, {"kind": "draws"}, Draws(AB.split())),
        (AB, {"alphabet": ["ab", "aabb", "abab", "aaabbb"]}, Draws(AB.split())),
        (f"foo\n{AB}", {"header": True}, STRINGS),
        (CATS, {"tokens": "chars", **CORPUS}, Corpus(CATS.splitlines())),
        ("12\n13\n", CORPUS, Corpus(["12", "13"])),
        ("##\n#a\n", CORPUS, Corpus(["##", "#a"])),
        ("a,b,a\nb,b\na\n", CORPUS, Corpus(map(tuple, ["aba", "bb", "a"]))),
        (">x\nAC\nGT\n>y\nGG\n", CORPUS, Corpus(["ACGT", "GG"])),
        (RATED, {"columns": ["Sentence"]}, Corpus([("the", "cat", "sat"), ("the", "dog", "ran")])),
        ("who,said\nA,hi\nB,oh\n", {"columns": ["said"], **CORPUS}, Corpus(["hi", "oh"])),
        (f"line\n{CATS}", {"columns": ["line"], **CORPUS}, SENTENCES),
        ("2 2\n2 0 1\n1 1\n", {"kind": "run"}, Run([0, 1], [1])),
        ("round\nflat\n", {"prefer": "corpus"}, Corpus(["round", "flat"])),
        ("round,3\nflat,4\n", {"prefer": "sequences"}, Corpus({"round": 3, "flat": 4})),
        ("0110\n1010\n", {"prefer": "sequences"}, Corpus(["0110", "1010"])),
        ("0110\n", {"prefer": "sequences"}, Run([0, 1, 1, 0])),
        ("0\n1\n1\n", {"prefer": "sequences"}, Run([0, 1, 1])),
        ("sun\nrain\nsun\n", {"prefer": "sequences"}, Run(["sun", "rain", "sun"])),
        ("011\n1\n", {"model": Over([0, 1])}, Corpus([(0, 1, 1), (1,)])),
        ("10\n11\n", {"model": Over([10, 11])}, Corpus([(10,), (11,)])),
        ("2 2\n2 0 1\n0\n", {"model": Over("01")}, Corpus(["01", ""])),
        ("A B\nB\n", {"model": Over("ab")}, Corpus(["ab", "b"])),
        (
            CATS,
            {"model": Categorical(dict.fromkeys(CATS.splitlines(), 1))},
            Draws(CATS.splitlines()),
        ),
        (
            "01\n10\n",
            {"model": Categorical({(("0", "1"), ("1", "0")): 1})},
            Draws({(("0", "1"), ("1", "0")): 1}),
        ),
    ],
)
def test_a_flag_a_family_or_a_model_settles_the_reading(read, text, flags, data):
    assert read(text, **flags).data == data


@pytest.mark.parametrize(
    "text",
    [
        "011\n101\n\n111\n000\n",
        "\ufeff\r\n0 1 1\r\n1 0 1\r\n \r\n\r\n1 1 1\r\n0 0 0",
        "Two samples;;\n;;\n0;1;1\n1;0;1\n;;\n1;1;1\n0;0;0\n",
        "# two samples\n0\t1\t1\t\n1\t0\t1\t\n\n1\t1\t1\t\n0\t0\t0\t\n",
        "Two samples\n011\n101\n\n111\n000\n\nSource: me\n",
    ],
)
def test_images_read_alike_however_they_were_saved(read, text):
    assert read(text, **IMAGES).data == GRIDS


@pytest.mark.parametrize(
    ("text", "flags", "note"),
    [
        (AB, {}, "--as draws"),
        (CATS, {}, "--tokens chars"),
        (f"{AB}a b\n", CORPUS, "line 6, is read as a token. --tokens words"),
        (f"foo\n{AB}", {}, "--header skips it"),
        (f"{AB}\nab\n", {}, 'Skipped 1 line .* The empty string is written ""'),
        ("ab\t3\n\t4\naabb\t2\n", {}, "line 2, is the empty string"),
        (RATED, {}, '"stars" are read as counts. --column 1'),
        ("HTTHHTHTT\nTTHTHHTH\n", {}, "--as corpus"),
        ("3 2\n1 1 0\n0 1 1\n0 0\n", {}, "Left out 2 strings with the label 0"),
        ("2 0 1\n0\n1 1\n3 1 1 1\n", CORPUS, "starts with a header"),
        ("01\n10\n\n11\n00\n\n01\n11\n", {}, "--as images"),
        ("01\n10\n11\n00\n", IMAGES, "one image"),
    ],
)
def test_a_doubt_gets_a_note(read, text, flags, note):
    assert re.search(note, " ".join(read(text, **flags).notes))


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("4 2\n2 0 1\n0\n1 1\n", {}, "line 1: the header gives 4 strings, and there are 3"),
        ("3 2\n2 0 1\n2 0\n0\n", {}, "line 3: the length is given as '2' before 1 symbol"),
        (
            "2 2\n2 0 1\n2 1 2\n",
            {},
            "line 3: .* 3 symbols in all, and the header on line 1 gives 2",
        ),
        ("2 2\n1 2 0 1\n7 1 1\n", {}, "line 3: the label '7'"),
        ("2 2\n0 2 0 1\n0 1 1\n", {}, "no string has the label 1"),
        ("ab\t3\naabb\t2\n\t5\n", {}, "line 3: .* the total or the count of the empty string"),
        (f"{AB}abb\t2\n", {}, "line 6: .* only some have a count"),
        ("who,said\nA,hi\nB,oh\n", CORPUS, "a corpus is one column"),
        ('cat\n""\ndog\n', {}, "line 2: .*--as corpus reads it as the empty string"),
        ("sentence\n", CORPUS, "a header and nothing below it"),
        ("01\n1\n\n11\n00\n", IMAGES, "line 2: the image is ragged"),
        ("01\n10\n\n01\n10\n11\n00\n\n11\n11\n", IMAGES, "line 4: .* 4 rows, and most have 2"),
        ("01\n\n10\n\n\n\n11\n\n00\n", IMAGES, "the gaps differ"),
        ("0,1,1\n1,,1\n", IMAGES, "line 2: a value is missing"),
        ("0,1\n1,1\n", {"columns": ["1"], **IMAGES}, "do not go with --column"),
    ],
)
def test_bad_input_names_its_line(read, text, flags, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **flags)


@pytest.mark.parametrize(
    ("text", "flags", "what"),
    [
        (AB, {}, "strings"),
        ("3 2\n1 0\n0\n1 1\n", {}, "strings"),
        ("0\n\n1\n\n2\n", IMAGES, "images"),
    ],
)
def test_limits(read, monkeypatch, text, flags, what):
    monkeypatch.setattr(limits, "STRINGS" if what == "strings" else "OUTCOMES", 2)
    with pytest.raises(LimitError, match=f"too many distinct {what}"):
        read(text, **flags)


CHARACTERS = st.sets(st.sampled_from('ab01 #",;|:>{[]`-'), min_size=1, max_size=4)
WORDS = st.sets(st.sampled_from(["The", "the", ",", '"', "#", "1", "10", "data"]), min_size=1)
NUMBERS = st.sets(st.integers(-1, 11), min_size=1, max_size=3)


@settings(max_examples=150)
@given(st.data(), CHARACTERS | WORDS | NUMBERS)
def test_any_sample_of_strings_comes_back(read, data, tokens):
    model = Over(tokens)
    strings = st.lists(st.integers(0, len(tokens) - 1), max_size=5).map(model._string)
    drawn = data.draw(st.lists(strings, min_size=1, max_size=6))
    assert read(sample_text(model, drawn), model=model).data == Corpus(drawn)


@settings(max_examples=60)
@given(
    st.data(),
    st.sampled_from([(0, 1), (-1, 1), ("#", "."), ("0", "1"), ("up", "down"), tuple("abc")]),
    st.integers(1, 3),
    st.integers(1, 4),
)
def test_any_sample_of_images_comes_back(read, data, pixels, height, width):
    images = st.tuples(*[st.tuples(*[st.sampled_from(pixels)] * width)] * height)
    drawn = data.draw(st.lists(images, min_size=1, max_size=4))
    model = Categorical(dict.fromkeys(drawn, 1))
    assert read(sample_text(model, drawn), model=model).data == Draws(drawn)


@pytest.mark.parametrize("string", ["a\tb", ("New York", "is")])
def test_a_string_that_would_not_come_back_is_not_written(string):
    with pytest.raises(InputError, match="cannot be written"):
        sample_text(Over(string), [string])
