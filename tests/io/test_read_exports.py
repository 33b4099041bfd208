"""Tables as R, pandas, spreadsheets and event logs write them, and the roles of their columns."""

import csv
import gzip
import io
import random

import openpyxl
import pytest

from pyident.data.kinds import Corpus, Draws, Run
from pyident.io.read import read_data
from pyident.support import limits
from pyident.support.errors import InputError, LimitError

VOTES = Draws({("north", "yes"): 12, ("north", "no"): 30, ("south", "yes"): 7, ("south", "no"): 9})
WALKS = Run(["in", "up", "out"], ["in", "out"], ["in", "up", "up", "out"])
ROLLS = random.Random(0).choices("123456", k=90)
WIDE = "id,t1,t2,t3,t4\n7,in,up,out,\n8,in,out,,\n9,in,up,up,out\n"
LOG = """case,activity,timestamp
c1,out,2024-03-01 11:00
c2,in,2024-03-01 09:30
c1,in,2024-03-01 09:00
c3,in,2024-03-02 08:00
c1,up,2024-03-01 10:00
c3,up,2024-03-02 09:00
c2,out,2024-03-03 07:00
c3,up,2024-03-02 10:00
c3,out,2024-03-02 11:00
"""
RUN = {"kind": "run"}
DROP = {"drop_missing": True}

TABLES = {
    "measured on names": ("name,age\nIda,31\nJon,45\nKai,28\n", {}, Draws([31, 45, 28])),
    "measured on items": ("word,length\ncat,3\nhorse,5\nox,2\n", {}, Draws([3, 5, 2])),
    "measured on codes": ("subject,errors\n1,3\n2,0\n3,3\n4,1\n", {}, Draws([3, 0, 3, 1])),
    "measured in a design": (
        "subject,list,errors\ns1,old,3\ns1,new,1\ns2,old,3\ns2,new,0\n",
        {},
        Draws([3, 1, 3, 0]),
    ),
    "names counted": ("name,births\nida,31\njon,45\n", {}, Draws({"ida": 31, "jon": 45})),
    "subjects counted": ("subject,count\nart,3\nlaw,5\n", {}, Draws({"art": 3, "law": 5})),
    "count by flag": ("name,cats\nida,2\njon,1\n", {"count": "cats"}, Draws({"ida": 2, "jon": 1})),
    "count, not last": (
        "hits,side,rt\n4,left,310\n6,right,290\n2,left,305\n",
        {"count": "hits", "columns": ["side"]},
        Draws({"left": 6, "right": 6}),
    ),
    "quantifiers": ("few,5\nmost,10\nall,15\n", {}, Draws({"few": 5, "most": 10, "all": 15})),
    "margin": ("vote,n\nyes,61\nno,40\nAll,101\n", {}, Draws({"yes": 61, "no": 40})),
    "totals": ("yes,6\nno,4\nboth,10\n", {"totals": True}, Draws({"yes": 6, "no": 4})),
    "no totals": ("sub,6\ntotal,4\n", {"totals": False}, Draws({"sub": 6, "total": 4})),
    "pandas header": ("\n".join(["0", *ROLLS]), {}, Draws(map(int, ROLLS))),
    "pandas header on labels": ("0\nred\nblue\nred\n", {}, Draws(["red", "blue", "red"])),
    "a zero among few": ("0\n2\n1\n2\n1\n", {}, Draws([0, 2, 1, 2, 1])),
    "a sorted zero": ("\n".join(["0", *sorted(ROLLS)]), {}, Draws([0, *map(int, ROLLS)])),
    "row names": ("rownames,goals,Freq\n1,0,9\n2,1,5\n3,2,2\n", {}, Draws({0: 9, 1: 5, 2: 2})),
    "row names within": ("goals,rownames,Freq\n0,1,9\n1,2,5\n", {}, Draws({0: 9, 1: 5})),
    "short log": ("case,activity\nx,in\nx,out\ny,up\n", {}, Corpus([("in", "out"), ("up",)])),
    "cases counted": (
        "case,event,n\nnom,a,3\nacc,a,5\nnom,b,7\n",
        {"columns": ["case"]},
        Draws({"nom": 10, "acc": 5}),
    ),
    "an event a case": (
        "case,event\n1,cure\n2,none\n3,cure\n",
        {},
        Draws(["cure", "none", "cure"]),
    ),
    "total as a value": (
        "id,loss\n1,part\n2,part\n3,total\n",
        {},
        Draws(["part", "part", "total"]),
    ),
    "group sizes": ("k,0\n0,7\n1,4\n2,1\n", {}, Draws({0: 7, 1: 4, 2: 1})),
    "observed and fitted": (
        ",observed,predicted\nred,30,28\nblue,9,11\n",
        {},
        Draws({"red": 30, "blue": 9}),
    ),
    "missing time": (LOG.replace("2024-03-03 07:00", ""), DROP, Corpus(WALKS.sequences[::2])),
    "wide, dated": (
        "id,date,q1_1,q1_2,q1_3\nu,2024-01-05,1,2,3\nv,2024-01-06,4,5,6\n",
        RUN,
        Run([1, 2, 3], [4, 5, 6]),
    ),
    "one column of labels": (
        "label\nRoom 12\nRoom 12\nLab 7\nLab 7\n",
        {},
        Draws({"Room 12": 2, "Lab 7": 2}),
    ),
    "R's X": ("X,goals,Freq\n1,0,9\n2,1,5\n3,2,2\n", {}, Draws({0: 9, 1: 5, 2: 2})),
    "x as the value": ("x,count,percent\n1,3,75\n2,1,25\n", {}, Draws({1: 3, 2: 1})),
    "bins": ("goals,n\n0,9\n1,5\n2+,2\n", {}, Draws({0: 9, 1: 5, "2+": 2})),
    "cross": (",yes,no\nnorth,12,30\nsouth,7,9\n", {}, VOTES),
    "cross, both names": ("area/vote,yes,no\nnorth,12,30\nsouth,7,9\n", {}, VOTES),
    "cross, one name": ("area,yes,no\nnorth,12,30\nsouth,7,9\n", {"kind": "counts"}, VOTES),
    "cross, margins": ("area,yes,no,All\nnorth,12,30,42\nsouth,7,9,16\nAll,19,39,58\n", {}, VOTES),
    "cross, summed": (
        "area/vote,yes,no\nnorth,12,30\nsouth,7,9\n",
        {"columns": ["vote"]},
        Draws({"yes": 19, "no": 39}),
    ),
    "cross of numbers": (
        "a/b,0,1\n0,5,6\n1,7,8\n",
        {},
        Draws({(0, 0): 5, (0, 1): 6, (1, 0): 7, (1, 1): 8}),
    ),
    "pivot": (
        "Row Labels,yes,no,Grand Total\nnorth,3,,3\nsouth,1,2,3\nGrand Total,4,2,6\n",
        {},
        Draws({("north", "yes"): 3, ("south", "yes"): 1, ("south", "no"): 2}),
    ),
    "wide": (WIDE, RUN, WALKS),
    "wide corpus": (WIDE, {"kind": "corpus"}, Corpus(WALKS.sequences)),
    "wide, unpadded": (WIDE.replace(",,", "").replace(",\n", "\n"), RUN, WALKS),
    "wide, by R": (WIDE.replace(",,", ",NA,NA").replace(",\n", ",NA\n"), RUN, WALKS),
    "wide, by pandas": (WIDE.replace("id,t1,t2,t3,t4", ",0,1,2,3"), RUN, WALKS),
    "wide, named steps": (WIDE.replace("t1,t2,t3,t4", "a,b,c,d"), {"by": ["id"]}, WALKS),
    "wide, sorted as text": ("id,t1,t10,t2\nu,1,3,2\nv,4,6,5\n", RUN, Run([1, 2, 3], [4, 5, 6])),
    "wide, no header": ("p1,in,up,out\np2,in,out\np3,in,up,up,out\n", RUN, WALKS),
    "log": (LOG, {}, Corpus(WALKS.sequences)),
    "log as runs": (LOG, {"prefer": "run"}, WALKS),
    "log in XES's names": (
        LOG.replace("case,activity,timestamp", "case:concept:name,concept:name,time:timestamp"),
        RUN,
        WALKS,
    ),
    "log by flags": (
        LOG.replace("case,activity,timestamp", "who,what,when"),
        {"by": ["who"], "time": ["when"]},
        WALKS,
    ),
    "two times": (
        "year,month,sky\n2021,1,sun\n2020,12,fog\n2020,2,rain\n",
        {"time": ["year", "month"]},
        Run(["rain", "fog", "sun"]),
    ),
    "missing draws": ("id,die\n1,3\n2,NA\n3,\n4,3\n5,1\n", DROP, Draws([3, 3, 1])),
    "missing counts": (
        "sky,count\nsun,3\nNA,4\nfog,\nrain,1\n",
        DROP,
        Draws({"sun": 3, "rain": 1}),
    ),
    "missing in a run": ("id,die\n1,3\n2,1\n3,NA\n4,3\n", DROP | RUN, Run([3, 1], [3])),
    "missing in a case": (
        LOG.replace("c2,out", "c2,"),
        DROP,
        Corpus([WALKS.sequences[0], WALKS.sequences[2]]),
    ),
}


def saved(text, separator=",", quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting).writerows(csv.reader(text.splitlines()))
    return out.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for row in csv.reader(text.splitlines()):
            sheet.append([int(x) if x.isdigit() else x or None for x in row])
    book.save(out := io.BytesIO())
    return out.getvalue()


def upper_header(text):
    first, rest = text.split("\n", 1)
    has_values = "yes" in first or first[-1].isdigit()
    return text if has_values else f"{first.upper()}\n{rest}"


SAVINGS = {
    "as it is": str,
    "semicolons": lambda text: saved(text, ";"),
    "tabs in UTF-16": lambda text: saved(text, "\t").encode("utf-16"),
    "all quoted": lambda text: saved(text, quoting=csv.QUOTE_ALL),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "a title": lambda text: f"Results of the second study\n\n{text}",
    "a header in capitals": upper_header,
    "gzip": lambda text: gzip.compress(text.encode()),
    "workbook": lambda text: workbook(data=text),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "data"

    def read(content, **flags):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_data(path, **flags)

    return read


@pytest.mark.parametrize("table", TABLES)
def test_a_table_reads_alike_however_it_is_saved(read, table):
    text, flags, expected = TABLES[table]
    for name, save in SAVINGS.items():
        assert read(save(text), **flags).data == expected, name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"sky" "n"\n"1" "sun" 3\n"2" "light rain" 1\n', Draws({"sun": 3, "light rain": 1})),
        ("sky\tn\n1\tsun\t3\n2\tfog\t1\n", Draws({"sun": 3, "fog": 1})),
        ('"x"\n"1" 4\n"2" 6\n"3" 4\n', Draws([4, 6, 4])),
        ('"yes" "no"\n"north" 12 30\n"south" 7 9\n', VOTES),
        ('"Goals"\n\n"1","9"\n"2","5"\n"3","2"\n', Draws({1: 9, 2: 5, 3: 2})),
        ("2 2:1\n1 2 a:0.5,3 b:1,2\n1:7 1:0 a:0.1,9\n", Corpus([("a", "b"), ("a",)])),
        ("2 2\n1 2 a:x a:y\n1 1 a:x\n", Corpus([("a:x", "a:y"), ("a:x",)])),
        (
            ",Y,N\nf,1,2\nm,4,5\n",
            Draws({("f", "Y"): 1, ("f", "N"): 2, ("m", "Y"): 4, ("m", "N"): 5}),
        ),
        (",yes,no,Summe\nnorth,12,30,42\nsouth,7,9,16\nSumme,19,39,58\n", VOTES),
        (
            ",some,most,all\nf,1,0,1\nm,0,2,2\n",
            Draws({("f", "some"): 1, ("f", "all"): 1, ("m", "most"): 2, ("m", "all"): 2}),
        ),
        ("response\n" + "ab\naabb\naaabbb\n" * 9, Corpus(["ab", "aabb", "aaabbb"] * 9)),
        ('Q1\nYour pet?\n"{""ImportId"":""QID1""}"\n2\n1\n2\n', Draws([2, 1, 2])),
        (">g\n  1 acgt acgt\n  9 tt\n", Run("ACGTACGTTT")),
        (">g\nacgt acgt   8\ntt   10\n", Run("ACGTACGTTT")),
        (">7;size=3\nACGT\n>8;size=2\nTTGA\n", Run("ACGT", "TTGA")),
    ],
)
def test_what_other_tools_write(read, text, expected):
    assert read(text).data == expected


@pytest.mark.parametrize(
    "times",
    [
        ("9", "10", "100"),
        ("-0.5", "0.25", "1e3"),
        ("1700000000000000001", "1700000000000000002", "1700000000000000003"),
        ("2024-01-01T12:00+05:00", "2024-01-01T08:00Z", "2024-01-01T06:00-03:00"),
        ("13/01/2024", "2/02/2024 9:05", "2/02/2024 10:00"),
        ("1/13/2024", "2/1/2024 11:00 AM", "2/1/2024 1:00 PM"),
        ("2024/1/9", "2024/1/10", "2024/11/1"),
        ("28 Feb 2024", "1 Apr 2024", "1 Jan 2025"),
        ("9:05", "9:50", "10:00"),
        ("day 2", "day 10", "day 11"),
    ],
)
def test_times_sort_as_times_and_not_as_text(read, times):
    first, second, third = times
    text = f"when,key\n{third},c\n{first},a\n{second},b\n"
    assert read(text, time=["when"]).data == Run("abc")


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("name,cats\nida,2\njon,1\n", {}, "pass --count 2, or --column 2"),
        ("participant,count\np1,3\np2,0\np3,3\n", {}, "pass --count 2, or --column 2"),
        ("sex,0,1,2\nf,11,19,6\nm,16,22,6\n", {}, "--as counts reads a cross-tabulation"),
        ("d,key\n24-02-01,a\n23-12-05,b\n", {"time": ["d"]}, "the month or the year"),
        ("d,key\n1/1/65,a\n1/1/99,b\n", {"time": ["d"]}, "cannot be put in order"),
        ("yes,6\nno,4\nall,10\n", {}, "line 3: 'all' could be an outcome, or the total"),
        ("yes,6\nno,4\nboth,11\n", {"totals": True}, "line 3: the total is given as '11'"),
        (
            "g,key,count\na,x,3\na,y,7\nb,x,5\n",
            {"columns": ["key"], "by": ["g"]},
            "pyident compare",
        ),
        ("area,yes,no\nnorth,12,30\nsouth,7,9\n", {}, "--as counts reads a cross-tabulation"),
        (",age,height\nida,31,170\njon,45,182\n", {}, "pick one with --column"),
        (",a,b,Total\nx,1,2,3\ny,1,1,5\nTotal,2,3,8\n", {}, "line 1: the counts do not add up"),
        (WIDE, {}, "--as run reads each row as a run"),
        (WIDE.replace("8,in,out,", "8,in,,out"), RUN, "line 3: a value is missing"),
        ("id,a1,a2,a3,b1,b2,b3\nu,x,y,x,y,y,x\nv,x,x,x,y,x,y\n", RUN, "each start a series"),
        ("time,x1,x2,x3\n1,0,0,1\n2,0,1,1\n3,1,1,0\n", RUN, "there are several columns"),
        ("d,key\n01/02/2024,a\n02/01/2024,b\n", {"time": ["d"]}, "the day or the month"),
        ("d,key\n1,a\nsoon,b\n", {"time": ["d"]}, "line 3: 'soon' in \"d\" cannot be put in order"),
        ("d,key\n1,a\n,b\n", {"time": ["d"]}, "line 3: a time is missing"),
        ("case,event,start time,end time\n1,a,1,2\n1,b,3,4\n", {}, "pick one with --time"),
        ("id,die\n1,3\n2,NA\n3,3\n", {}, "pass --drop-missing"),
        ("id,die\n1,NA\n2,NA\n", DROP | {"columns": ["die"]}, "every value is missing"),
        (WIDE, {"count": "id", "kind": "run"}, "counts have no order"),
        (WIDE, {"sheet": "one"}, "this is not a workbook"),
        (gzip.compress(b"1\n2\n" * 99)[:-12], {}, "this gzip file is damaged"),
        (b"PK\x03\x04" + bytes(40), {}, "nor a workbook that can be read"),
        (b"PAR1\x15" + bytes(40), {}, "this Parquet file cannot be read"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_doubt_that_changes_the_answer_is_refused(read, text, flags, cause):
    with pytest.raises(InputError) as error:
        read(text, **flags)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("text", "flags", "note"),
    [
        ("0\n2\n1\n2\n", {}, "If it is the header that pandas writes, pass --header"),
        ("time,key\n2,a\n1,b\n3,a\n", RUN | {"columns": ["key"]}, '"time" goes back on line 3'),
        ("time,key\n2,a\n2,b\n3,a\n", {"time": ["time"]}, "comes again in 1 row, as on line 3"),
        ("id,die\n1,3\n2,NA\n3,\n4,3\n", DROP, "Dropped 2 rows of 4 as missing ('NA' and an empty"),
        ("Polish\npolish\npolish\nCzech\nczech\nCzech\n", {}, "as 'polish' and 'czech' (1 row) as"),
        ("x,count\na,3\nNA,400\nb,5\n", DROP, "count 400 of 408 observations"),
        ("1 2:1\n1 2 a:0.5 b:1\n", {}, "The attributes after the symbols are left out"),
    ],
)
def test_what_was_changed_or_is_in_doubt_is_said(read, text, flags, note):
    assert note in " ".join(read(text, **flags).notes)


@pytest.mark.parametrize("text", ["1 1\n0 1 1\n1 0 1\n", "2\t3\t3\n4\t2\t3\t1\n1\t1\t3\t4\n"])
def test_a_short_first_run_is_no_header(read, text):
    runs = [list(map(int, line.split())) for line in text.splitlines()]
    assert read(text, kind="run").data == Run(runs)


def test_months_go_back_without_a_note_where_years_keep_the_order(read):
    notes = read("year,month,sky\n2020,12,fog\n2021,1,sun\n", kind="run", columns=["sky"]).notes
    assert not any("goes back" in note for note in notes)


def test_one_of_several_sheets_must_be_picked(read):
    book = workbook(Pilot="red,1\nblue,2\n", Main="red,5\nblue,6\n")
    with pytest.raises(InputError, match=r"several sheets \('Pilot' and 'Main'\)"):
        read(book)
    assert read(book, sheet="main").data == Draws({"red": 5, "blue": 6})


def test_the_limit_on_bytes_holds_after_unpacking(read, monkeypatch):
    monkeypatch.setattr(limits, "DATA_FILE_BYTES", 1000)
    with pytest.raises(LimitError, match="bytes"):
        read(gzip.compress(b"1\n2\n" * 1000))


NOUNS = """time year people way day man thing woman life child world school state family student
group country problem hand part place case week company system program question work night point
home water room mother area money story fact month lot right study book eye job word"""
POPULATIONS = {
    "nouns": (NOUNS.split(), Draws),
    "pairs": ([f"{a} {b}" for a in ("red", "blue", "grey") for b in ("box", "cup", "pen")], Draws),
    "abbreviations": (["ctrl", "trt"], Draws),
    "events": (["addToCart", "viewItem", "logOut"], Draws),
    "counting": (["a" * n + "b" * n + "c" * n for n in (1, 1, 2, 3)], Corpus),
    "tosses": ([f"{i:08b}".translate({48: "H", 49: "T"}) for i in range(256)], Run),
}


@pytest.mark.parametrize("population", POPULATIONS)
def test_the_kind_of_data_does_not_depend_on_the_sample_size(read, population):
    values, kind = POPULATIONS[population]
    for n in 12, 100, 3000:
        assert type(read("\n".join(random.Random(n).choices(values, k=n))).data) is kind, n
