"""``CountLaws`` with the laws that come only when named, and with ranges, alphabets and bins."""

import itertools
import math
import pickle

import pytest

from pyident import Categorical, Draws, InputError, identify
from pyident.base.spec import Request
from pyident.families import registry
from pyident.families.laws import (
    BetaBinomial,
    Binned,
    Binomial,
    Blend,
    CountLaws,
    Geometric,
    Hurdle,
    LogSeries,
    Poisson,
    Truncated,
    Uniform,
    ZeroInflated,
    Zipf,
)
from pyident.io.read.learning import learner_named
from pyident.io.read.notation import parse_families, parse_model
from pyident.io.read.reading import read_data
from pyident.testing import check_family

SAXONY = dict(enumerate([3, 24, 104, 286, 670, 1033, 1343, 1112, 829, 478, 181, 45, 7]))
TAIL = Blend(Categorical({1: 1, 2: 3}), Zipf("5/2", start=3), "1/2")
TYPED = {
    "beta_binomial:trials=12,alpha=2,beta=7/2": BetaBinomial(12, 2, "7/2"),
    "log-series:p=9/10": LogSeries("9/10"),
    "zero_inflated:rate=2,share=1/4": ZeroInflated(Poisson(2), "1/4"),
    "hurdle_poisson:rate=7/2,zero=1/5": Hurdle(Poisson("7/2"), "1/5"),
    "poisson_mixture:rate1=1/2,rate2=5,weight=1/3": Blend(Poisson("1/2"), Poisson(5), "1/3"),
    "binomial_mixture:trials=8,p1=1/5,p2=3/4,weight=1/2": (
        Blend(Binomial(8, "1/5"), Binomial(8, "3/4"), "1/2")
    ),
    "power_law_tail:start=3,exponent=5/2,1=1/8,2=3/8": TAIL,
}
FAMILIES = [
    *(CountLaws(text.partition(":")[0]) for text in TYPED),
    CountLaws("power_law_tail", start=3, low=1),
    CountLaws("hurdle", high=5),
    CountLaws("zero_inflated", rate=2, low=1),
    CountLaws("zipf", high=1),
    CountLaws(low=1),
    CountLaws(alphabet=range(4)),
    CountLaws(bins=["0", "1", "2+"]),
]


@pytest.mark.parametrize("text", TYPED)
def test_a_typed_law_is_recovered_from_its_sample(text):
    truth, family = TYPED[text], parse_families([text.partition(":")[0]], None)
    assert parse_model(text) == truth
    assert family.search(truth.sample(20_000, seed=1))[0] == truth


@pytest.mark.parametrize("family", FAMILIES, ids=repr)
def test_the_list_has_no_repeats_and_keeps_krafts_inequality(family):
    listed = list(itertools.islice(family, 300))
    lengths = list(map(pickle.loads(pickle.dumps(family)).bits, listed))
    assert len(set(listed)) == len(listed)
    assert max(lengths) < math.inf
    assert math.fsum(2**-bits for bits in lengths) <= 1
    assert next(iter(eval(repr(family)))) == listed[0]


@pytest.mark.deep
@pytest.mark.parametrize("family", FAMILIES, ids=repr)
def test_it_keeps_the_contract_of_a_family(family):
    check_family(family, members=600)


def test_code_lengths_are_those_of_the_parameters():
    def bits(law, model):
        return CountLaws(law).bits(model)

    coin, rate = bits("log_series", LogSeries("5/17")), bits("poisson", Poisson("22/7"))
    assert bits("zero_inflated", ZeroInflated(Poisson("22/7"), "5/17")) == pytest.approx(
        coin + rate
    )
    assert CountLaws("poisson", low=1).bits(Truncated(Poisson("22/7"), 1)) == pytest.approx(rate)
    pinned = CountLaws("poisson_mixture", rate1=9, weight="1/3")
    assert pinned.bits(Blend(Poisson("22/7"), Poisson(9), "2/3")) == pytest.approx(rate)
    assert CountLaws().bits(Truncated(Geometric("1/3"), 1)) == CountLaws().bits(
        Geometric("1/3", start=1)
    )
    assert bits("beta_binomial", Uniform(0, 2)) == bits("beta_binomial", BetaBinomial(2, 1, 1))


@pytest.mark.parametrize(
    ("family", "stranger"),
    [
        (CountLaws(), LogSeries("1/2")),
        (CountLaws(), Truncated(Poisson(1), 1)),
        (CountLaws("poisson", low=1), Poisson(1)),
        (CountLaws("poisson", low=1), Truncated(Poisson(1), 2)),
        (CountLaws("poisson", bins=["0", "1+"]), Binned(Poisson(1), ["0", "1", "2+"])),
        (CountLaws("hurdle", rate=2), Hurdle(Poisson(3), "1/2")),
        (CountLaws("power_law_tail", start=4), TAIL),
    ],
    ids=str,
)
def test_a_stranger_has_no_code(family, stranger):
    assert family.bits(stranger) == math.inf


@pytest.mark.parametrize("names", [[], ["laws"], ["binomial"]])
def test_an_alphabet_from_zero_fixes_the_trials(names):
    data, alphabet = Draws(SAXONY), list(range(13))
    family = (
        parse_families(names, alphabet)
        if names
        else registry.default_family(Request(alphabet, data=data))
    )
    assert family.search(data)[0] == Binomial(12, "13/25")


def test_a_fit_at_the_edge_still_gets_a_simple_fraction():
    guess = CountLaws("zero_inflated").search({0: 130, 1: 271, 2: 271, 3: 180, 4: 90, 5: 58})[0]
    assert (guess.law, guess.share.numerator) == (Poisson(2), 1)
    assert 20 <= guess.share.denominator <= 1000


def test_a_stated_range_truncates_the_law():
    truth = Truncated(Poisson("3/2"), 1, 5)
    assert CountLaws(alphabet=range(1, 6)).search(truth.sample(5000, seed=1))[0] == truth
    assert parse_model("poisson:rate=3/2,low=1,high=5") == truth
    assert identify([1, 2, 6], CountLaws("poisson", high=5)).status == "refuted"
    assert identify([0, 1, 2], CountLaws("log_series")).status == "refuted"


@pytest.mark.parametrize("names", [[], ["poisson"]])
def test_the_values_that_a_learner_has_seen_state_no_range(names):
    learner = learner_named("mdl").build(Draws([0, 1, 2, 3]), names, None)
    learner.observe_many(Poisson(2).sample(300, seed=1))
    assert learner.guess == Poisson(2)


@pytest.mark.parametrize("names", [[], ["laws"], ["poisson"]])
def test_binned_data_gets_a_binned_law(names):
    truth = Binned(Poisson("5/2"), ["0", "1", "2-3", "4", "5 or more"])
    family = parse_families(names, None) if names else None
    assert identify(truth.sample(5000, seed=1), family).model == truth


def test_a_file_whose_last_row_is_three_or_more_is_a_table(tmp_path):
    (path := tmp_path / "table.csv").write_text("k,count\n0,135\n1,271\n2,271\n3 or more,323\n")
    assert identify(read_data(path).data).model == Binned(Poisson(2), [0, 1, 2, "3 or more"])


@pytest.mark.parametrize(("data", "alphabet"), [(["0", "1", "2"], None), ([0, 1], [0, 1])])
def test_the_laws_are_no_default_for_digits_as_text_or_for_a_coin(data, alphabet):
    assert registry.default_family(Request(alphabet, data=Draws(data)))._name == "RationalPmfs"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: CountLaws("hurdle", share="1/2"), "has rate and zero, but no 'share'"),
        (lambda: CountLaws(low=3, high=2), "below low"),
        (lambda: CountLaws(alphabet="HT"), "an alphabet of counts"),
        (lambda: CountLaws(bins=["0-2", "2+"]), "overlap"),
        (lambda: CountLaws("binomial", trials=3, low=4), "no counts in the stated range"),
        (lambda: CountLaws("poisson_mixture", rate1=2, rate2=2), "must differ"),
        (lambda: CountLaws("power_law_tail", start=9, high=5), "start above high"),
        (lambda: parse_model("hurdle:rate=2"), "needs a value for zero"),
        (lambda: parse_model("power_law_tail:start=2,exponent=2,2=1/2"), "only counts below"),
        (lambda: parse_model("power_law_tail:start=2,exponent=2,0=1/2,1=1/2"), "nothing for the"),
    ],
)
def test_bad_pins_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
