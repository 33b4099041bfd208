import json
from datetime import date
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import (
    Binomial,
    Categorical,
    Geometric,
    InputError,
    LimitError,
    MarkovChain,
    NegativeBinomial,
    Poisson,
    Run,
    Uniform,
    Zipf,
    identify,
    load,
)
from pyident.support import limits

COIN = Categorical({"H": 1, "T": 2})
MODELS = [
    Categorical({"é\n\ud800": 1, 3: 2, "3": 1, 0.5: 1, Fraction(1, 3): 1, (1, ("a",)): 10**900}),
    Uniform(2, 10**18),
    Binomial(12, "1/3"),
    Geometric("2/7", start=1),
    Poisson("7/2"),
    NegativeBinomial("5/2", "2/5"),
    Zipf("3/2", start=2),
    MarkovChain({(): COIN}),
    MarkovChain({"ab": {"a": 1}, "ba": {"a": 1, "b": 3}, "aa": {"b": 1}}, initial={"ba": 1}),
    identify({0: 109, 1: 65, 2: 22, 3: 3, 4: 1}).predictive,
    identify(Run("ab" * 30)).predictive,
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "model.json"


def refusal(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError) as error:
        load(path)
    message = str(error.value)
    assert message.startswith(f"{path}: ")
    assert message.isprintable()
    return message


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model._kind)
def test_a_saved_model_loads_as_it_was(path, model):
    model.save(path)
    assert json.loads(path.read_text())["format"] == 1
    assert (load(path), repr(load(str(path)))) == (model, repr(model))


def test_a_file_cut_anywhere_is_refused(path):
    MODELS[8].save(path)
    whole = path.read_text().strip()
    for end in range(len(whole)):
        assert ("cut short" if end > 8 else "not a model file") in refusal(path, whole[:end])


def row(pairs):
    return f'{{"format": 1, "kind": "categorical", "probabilities": {pairs}}}'


BAD = [
    (b"\x89PNG\r\n\x1a\n\xff", "not text"),
    ("round,5474\n", "not a model file"),
    ('{"name": "other"}', "not a model file"),
    ("[1, 2]", "not a model file"),
    ('{"format": 2, "kind": "poisson"}', "format 2"),
    ('{"format": true, "kind": "poisson"}', "format True"),
    ('{"format": 1, "kind": "normal"}', "no kind of model"),
    ('{"format": 1, "kind": "poisson"}', "lacks the field 'rate'"),
    ('{"format": 1, "kind": "poisson", "rate": "1", "rate": "2"}', "twice"),
    ('{"format": 1, "kind": "poisson", "rate": "1 + 1"}', "not a number"),
    (row('[["a", "1/2"], ["b", "1/3"]]'), "do not sum to 1"),
    (row('[["a", "1/2"], ["a", "1/2"]]'), "twice"),
    (row('[[NaN, "1"]]'), "NaN"),
    (row('[["a", "1e99999999"]]'), "digits"),
    (row(f'[[{"9" * 5000}, "1"]]'), "digits"),
    (row("[" * 40 + "]" * 40), "nesting"),
    (row("[" * 10**5 + "]" * 10**5), "nesting"),
]


@pytest.mark.parametrize(("content", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_a_foreign_or_damaged_file_gets_one_line_naming_the_cause(path, content, cause):
    assert cause in refusal(path, content)


junk = st.recursive(
    st.sampled_from([None, True, 0, -1, 2, 0.5, 1e308, "", "a", "1", "1/2", "1/0", "poisson"]),
    lambda x: st.lists(x, max_size=3) | st.dictionaries(st.sampled_from(["fraction", "kind"]), x),
    max_leaves=4,
)


def places(node):
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


@settings(max_examples=200)
@given(st.sampled_from(MODELS), st.data())
def test_a_file_with_any_field_changed_is_refused_or_gives_a_working_model(path, model, data):
    model.save(path)
    document = json.loads(path.read_text())
    found = list(places(document))
    node, key = found[data.draw(st.integers(1, len(found) - 1))]
    if data.draw(st.integers(0, 4)):
        node[key] = data.draw(junk)
    else:
        del node[key]
    path.write_text(text := json.dumps(document))
    try:
        loaded = load(path)
    except InputError:
        assert refusal(path, text)
    else:
        assert str(loaded).isprintable()
        assert loaded.log2prob(["a", "b"]) <= 0
        loaded.save(path)
        assert {load(path)} == {loaded}


def test_a_file_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_FILE_BYTES", 20)
    assert "too many bytes" in refusal(path, row('[["a", "1"]]'))


def test_what_is_no_file_is_refused(tmp_path):
    for target in tmp_path, tmp_path / "missing" / "model.json", "a\0b", None:
        for action in load, COIN.save:
            with pytest.raises(InputError):
                action(target)
    assert not list(tmp_path.iterdir())


def deep(levels):
    return (deep(levels - 1),) if levels else 0


@pytest.mark.parametrize(
    ("model", "error"),
    [
        (Categorical({date(2000, 1, 1): 1}), InputError),
        (Categorical({deep(limits.NESTING): 1}), LimitError),
        (MarkovChain({0: {0: 10**900, 1: 1}, 1: {0: 3**2000, 1: 1}}).stationary(), LimitError),
    ],
)
def test_a_model_that_would_not_load_is_not_saved(tmp_path, model, error):
    with pytest.raises(error):
        model.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(self, text, encoding):
        self.write_bytes(text[:10].encode())
        raise OSError(28, "No space left on device")

    COIN.save(target := tmp_path / "model.json")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        Poisson(1).save(target)
    assert list(tmp_path.iterdir()) == [target]
    assert load(target) == COIN
