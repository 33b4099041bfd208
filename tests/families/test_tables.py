"""Products of rows: their structures, their code, their search, and how they are named."""

import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from pyident import Categorical, Draws, InputError, LimitError, identify, load
from pyident.base.search import Budget
from pyident.families import HardyWeinberg, RationalPmfs, Tables
from pyident.families.tables.model import Factored
from pyident.families.tables.structure import all_structures, of_margins, structure_bits, title
from pyident.io.read import read_data
from pyident.io.read.matching import respelled
from pyident.io.read.notation import parse_families, parse_model
from pyident.io.read.reading import expected
from pyident.testing import check_family, check_model
from tests.families.soundness import BUDGETS, PmfList

PEAS = {
    ("round", "yellow"): 315,
    ("round", "green"): 108,
    ("wrinkled", "yellow"): 101,
    ("wrinkled", "green"): 32,
}
NINE_THREE = Categorical(dict(zip(PEAS, [9, 3, 3, 1], strict=True)))


def random_table(shape, seed, most=9):
    random = np.random.default_rng(seed)
    counts = {x: int(random.integers(most)) for x in itertools.product(*map(range, shape))}
    return {x: count for x, count in counts.items() if count} or {(0,) * len(shape): 1}


@pytest.mark.parametrize(("width", "chordal"), [(2, 2), (3, 8), (4, 61), (5, 822)])
def test_the_structures_are_the_chordal_graphs(width, chordal):
    structures = all_structures(width)
    assert len(set(structures)) == chordal
    assert sum(2 ** -structure_bits(s) for s in structures) <= 1 + 1e-12
    for structure in structures:
        assert of_margins([clique.variables for clique in structure]) == structure
        for i, (_, given) in enumerate(structure[1:], 1):
            assert any(set(given) <= set(earlier.variables) for earlier in structure[:i])


@pytest.mark.parametrize(
    ("margins", "name"),
    [
        ([[0], [1], [2]], "Independence of A, B and C"),
        ([[0, 2], [1, 2]], "Independence of A and B given C"),
        ([[0, 2], [1]], "Independence of (A, C) and B"),
        ([[0, 1, 2], [1, 2, 3]], "Independence of A and D given B and C"),
        ([[0, 1], [1, 2], [2, 3]], "Independence of A and C given B, and of (A, B) and D given C"),
        ([[0, 1]], "The saturated model"),
    ],
)
def test_a_structure_is_named_by_its_independences(margins, name):
    assert title(of_margins(margins), "ABCD") == name


@pytest.mark.parametrize("structure", all_structures(4)[::15])
def test_the_fitted_product_keeps_the_margins_and_the_contract(structure):
    counts = random_table((2, 3, 2, 2), 1, most=3)
    model, n = Factored._fitted(structure, counts, ()), sum(counts.values())
    for margin in model.margins:
        for cell in counts:
            alike = [x for x in model.outcomes() if all(x[v] == cell[v] for v in margin)]
            assert sum(map(model.prob, alike)) * n == sum(counts.get(x, 0) for x in alike)
    check_model(model)


def test_a_product_is_one_with_the_equal_categorical():
    verdict = identify(PEAS)
    assert (verdict.family, verdict.model.margins) == ("Tables", [[0], [1]])
    assert verdict.model._identity() == NINE_THREE
    assert hash(verdict.model) == hash(NINE_THREE)
    assert NINE_THREE not in [rival.model for rival in verdict.rivals]
    assert Tables().bits(NINE_THREE) == Tables().bits(verdict.model) < math.inf
    assert Tables([[0], [1]]).bits(Categorical(PEAS)) == math.inf
    assert Tables().bits(Categorical({"H": 1})) == math.inf


def test_a_product_too_large_to_write_out_is_still_a_model():
    counts = {(i,) * 4: 1 + i % 2 for i in range(20)}
    model = Tables("independence").search(counts)[0]
    assert model._table is None
    assert Tables().bits(model) < math.inf
    check_model(model)


@pytest.mark.parametrize("margins", [None, [[0, 2], [1, 2]]])
def test_the_search_is_sound_on_declared_levels(margins):
    family = Tables(margins, levels=[range(2)] * 3)
    listed = PmfList.first(family, 600, family.alphabet)
    assert (2.0**-listed.bits).sum() <= 1
    for seed, budget in enumerate(BUDGETS * 2):
        data = Draws(random_table((2, 2, 2), seed, most=2 + seed))
        result = family._search(data, budget)
        lengths = {c.model: [c.marginal - c.cost + family.bits(c.model)] for c in result.candidates}
        assert listed.check(data, budget, lengths.__getitem__).candidates


def test_the_open_search_allows_for_levels_that_were_not_seen():
    wider = Tables(levels=[range(3), range(3)])
    listed = PmfList(Tables(), itertools.islice(wider, 1500), wider.alphabet)
    for seed, budget in enumerate(BUDGETS * 3):
        data = Draws(random_table((2, 2), seed, most=2 + seed))
        result = Tables()._search(data, budget)
        lengths = {
            c.model: [c.marginal - c.cost + Tables().bits(c.model)] for c in result.candidates
        }
        assert listed.check(data, budget, lengths.__getitem__).candidates


def test_the_marginal_is_the_sum_over_the_descriptions():
    data, family = Draws({(a, b): 100 for a in "ab" for b in "xy"}), Tables(levels=["ab", "xy"])
    guess = family._search(data, Budget()).candidates[0]
    each = [Tables(m, levels=["ab", "xy"]).bits(guess.model) + 1 for m in ([[0], [1]], [[0, 1]])]
    assert 2**-guess.marginal == pytest.approx(sum(2**-bits for bits in each))


def test_a_variable_with_one_level_is_listed():
    assert list(Tables(levels=["a", "x"])) == [Categorical({("a", "x"): 1})]
    check_family(Tables(levels=["a", "xy"]), members=30)


@pytest.mark.parametrize(("width", "status"), [(4, "supported"), (7, "leading")])
def test_a_chain_of_variables_is_recovered(width, status):
    cells = list(itertools.product(range(2), repeat=width))
    weights = np.array([3 ** sum(a == b for a, b in itertools.pairwise(x)) for x in cells])
    counts = np.random.default_rng(0).multinomial(10**7, weights / weights.sum())
    verdict = identify(dict(zip(cells, counts.tolist(), strict=True)))
    assert verdict.model.margins == [[v, v + 1] for v in range(width - 1)]
    assert verdict.model.prob((0,) * width) == Fraction(3, 4) ** (width - 1) / 2
    assert verdict.status == status


def test_mendels_three_factors_are_independent(shared_data):
    verdict = identify(read_data(shared_data / "counts" / "hwde_mendelABC.csv").data)
    assert verdict.status == "supported"
    assert str(verdict.model) == (
        "seedshape (AA:Aa:aa = 1:2:1) * cotylcolor (BB:Bb:bb = 1:2:1)"
        " * coatcolor (CC:Cc:cc = 1:2:1)"
    )


@pytest.mark.parametrize(
    ("data", "tried"),
    [
        (PEAS, ["Tables", "RationalPmfs"]),
        ({"AA": 159, "Aa": 321, "aa": 159}, ["HardyWeinberg", "RationalPmfs"]),
        ({"HH": 5, "HT": 9, "TH": 7, "TT": 5}, ["RationalPmfs"]),
        ({(1,): 3, (2,): 4}, ["RationalPmfs"]),
        ({(1, 2): 3, (1, 2, 3): 4}, ["RationalPmfs"]),
        ({(0,) * 13: 3, (1,) * 13: 4}, ["RationalPmfs"]),
    ],
)
def test_the_defaults(data, tried):
    assert list(identify(data).family_bits) == tried


def test_a_union_passes_over_tables_on_other_data():
    assert identify({"H": 30, "T": 30}, Tables() | RationalPmfs()).family == "RationalPmfs"


@pytest.mark.parametrize(
    ("margins", "cause"),
    [
        ([[0, 1], [1, 2], [0, 2]], "not decomposable"),
        ([[0, 1], [1, 2], [2, 3], [3, 0]], "not decomposable"),
        ([["a", "b"], ["b", "c"], ["c", "a"]], "not decomposable"),
        ([0, 1], "lists of variables"),
        ([[0], []], "lists of variables"),
        ("01", "lists of variables"),
        ([[0], [-1]], "position from 0"),
        ([[0], [1.5]], "position from 0"),
        ([[0]], "at least 2"),
        ([[0], [1]], "leave out variable 3"),
        ([[0, 1], [2], [3]], "need 4 variables"),
        ([[0, 1], ["sex"]], "no variable is called 'sex'"),
    ],
)
def test_bad_margins_are_refused(margins, cause):
    with pytest.raises(InputError, match=cause):
        identify(random_table((2, 2, 2), 0), Tables(margins))


def test_the_limits_and_the_need_for_levels_are_stated():
    with pytest.raises(LimitError, match="with no margins: the limit is 12"):
        identify({(0,) * 13: 1}, Tables())
    with pytest.raises(InputError, match="declare the levels"):
        iter(Tables())
    with pytest.raises(InputError, match="2 or more variables"):
        Tables(levels="ab")


@pytest.mark.parametrize(
    "damage",
    [
        {"margins": [[0], [2]]},
        {"margins": [[0, 1]]},
        {"variables": []},
        {"factors": [[], []]},
        {"factors": [[[[], [["round", "1"]]]]] * 2},
    ],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    identify(PEAS).model.save(path := tmp_path / "model.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(InputError, match=r"margins and factors|a factor needs|one value for each"):
        load(path)


@pytest.fixture(params=["counts", "rows"])
def peas_file(request, tmp_path):
    if request.param == "counts":
        lines = ["shape,colour,count", *(f"{a},{b},{n}" for (a, b), n in PEAS.items())]
    else:
        lines = ["shape,colour", *(f"{a},{b}" for (a, b), n in PEAS.items() for _ in range(n))]
    (path := tmp_path / "peas.csv").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize(
    "text", ["tables", "independence", "tables:margins=1/2", "tables:margins=Colour/shape"]
)
def test_variables_have_their_columns_names(text, peas_file):
    reading = read_data(peas_file, columns=["1", "2"])
    model = identify(reading.data, parse_families([text], None)).model
    assert str(model) == "shape (round:wrinkled = 3:1) * colour (green:yellow = 1:3)"
    assert respelled(reading, [("Round", "green")]).data._variables == ("shape", "colour")


def test_a_data_frame_names_its_variables():
    frame = pd.DataFrame(NINE_THREE.sample(50, seed=0), columns=["shape", "colour"])
    assert Draws(frame)._variables == Draws(frame.value_counts())._variables == ("shape", "colour")


@pytest.mark.parametrize("text", ["0/1", "1//2", "1+/2"])
def test_badly_typed_margins_are_refused(text):
    with pytest.raises(InputError, match="by number from 1"):
        parse_families([f"tables:margins={text}"], None)


@pytest.mark.parametrize(
    "text",
    [
        "round/yellow=9,round/green=3,wrinkled/yellow=3,wrinkled/green=1",
        "round=3,wrinkled=1*yellow=3,green=1",
        "round=3/4,wrinkled=1/4 * yellow=0.75,green=0.25",
    ],
)
def test_a_typed_joint_model_meets_a_file_of_two_columns(text, peas_file):
    model = parse_model(text)
    data = respelled(read_data(peas_file, model=model), expected(model)[1]).data
    assert model.log2prob(data) == pytest.approx(NINE_THREE.log2prob(PEAS))


def test_slashes_and_stars_in_labels_are_text():
    assert parse_model("A/A=1/4,A/a=3/4") == Categorical({"A/A": 1, "A/a": 3})
    assert parse_model("a*=1,*=2,2*3=1") == Categorical({"a*": 1, "*": 2, "2*3": 1})


@pytest.mark.parametrize(
    "labels", [("AA", "Aa", "aa"), ("MM", "NM", "NN"), ("A/A", "A/G", "G/G"), (2, 1, 0)]
)
def test_genotypes_are_told_by_their_labels(labels):
    model = identify(dict(zip(labels, [900, 600, 100], strict=True)), HardyWeinberg()).model
    assert model == Categorical(dict(zip(labels, [9, 6, 1], strict=True)))
    assert HardyWeinberg(labels).bits(model) < HardyWeinberg().bits(model) < math.inf


@pytest.mark.parametrize("declared", [True, False])
def test_the_search_for_an_allele_frequency_is_sound(declared):
    closed = HardyWeinberg(labels := ["AA", "Aa", "aa"])
    listed = PmfList(closed if declared else HardyWeinberg(), itertools.islice(closed, 200), labels)
    for counts, budget in zip([(3, 0, 1), (1, 5, 0), (30, 40, 9), (0, 2, 0)], BUDGETS, strict=True):
        assert listed.check(Draws(dict(zip(labels, counts, strict=True))), budget).candidates


@pytest.mark.parametrize("labels", [["red", "pink", "white"], ["AA"], ["AA", "Aa", "aA"]])
def test_genotypes_that_cannot_be_told_are_refused(labels):
    with pytest.raises(InputError, match="cannot tell the heterozygote"):
        identify(dict.fromkeys(labels, 5), HardyWeinberg())


def test_declared_genotypes_have_the_heterozygote_in_the_middle():
    family = parse_families(["hardy-weinberg:genotypes=red/pink/white"], None)
    assert identify({"red": 50, "pink": 100, "white": 50}, family).model.prob("pink") == 0.5
    with pytest.raises(InputError, match="Aa, must be in the middle"):
        HardyWeinberg(["Aa", "AA", "aa"])
    with pytest.raises(InputError, match="3 genotypes, not 2"):
        HardyWeinberg(["AA", "aa"])
