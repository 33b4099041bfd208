import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pyident import Categorical, MarkovChain, Poisson, SimpleMeasure, kolmogorov, load

PEAS = "round,5474\nwrinkled,1850\n"
WEATHER = MarkovChain({"s": {"s": 3, "r": 1}, "r": {"s": 1, "r": 1}})
COMMAND = [sys.executable, "-m", "pyident"]
ROOT = Path(__file__).parents[2]


def test_the_report_says_how_the_file_was_read_and_what_was_found(run):
    result = run("identify", "peas", peas=PEAS)
    assert result.out.startswith("Read 7,324 draws of 2 outcomes")
    assert "3:1" in result.out
    assert "Verdict: supported" in result.out
    assert (result.status, result.err) == (0, "")


def test_json_holds_a_model_file(run):
    found = run("identify", "peas", "--json", "--save", "saved.json", peas=PEAS).json
    assert {"status", "family", "description", "n", "confidence", "model", "rivals"} <= set(found)
    assert found["model"] == json.loads(Path("saved.json").read_text())
    assert load("saved.json") == Categorical({"round": 3, "wrinkled": 1})


def test_standard_input_is_read():
    done = subprocess.run(
        [*COMMAND, "identify", "-"], input=PEAS, capture_output=True, text=True, cwd=ROOT
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "3:1" in done.stdout


@pytest.mark.parametrize(
    ("model", "status"),
    [("round=3,wrinkled=1", 0), ("round=0.75, wrinkled=1/4", 0), ("round=2,wrinkled=1", 1)],
)
def test_check_exits_with_one_when_it_refutes(run, model, status):
    assert run("check", model, "peas", peas=PEAS).status == status
    assert run("check", model, "peas", "--json").json["refuted"] == bool(status)


def test_a_model_and_a_file_may_spell_outcomes_differently(run):
    result = run("check", "Round=3,Wrinkled=1", "peas", peas=PEAS)
    assert result.status == 0
    assert "Letter case was ignored" in result.out
    MarkovChain({"0": {"1": 1}, "1": {"0": 1}}).save("text.json")
    assert run("check", "text.json", "digits", digits="01" * 20).status == 0


@pytest.mark.parametrize(
    ("truth", "flags"),
    [
        (WEATHER, []),
        (MarkovChain({"sun": {"rain": 1, "sun": 1}, "rain": {"sun": 1}}), ["--family", "markov"]),
        (Poisson("7/2"), []),
        (Categorical({"New York": 2, "Oslo": 1}), []),
        (
            Categorical({("a", "x"): 2, ("b", "x"): 1, ("b", "y"): 1}),
            ["--column", 1, "--column", 2],
        ),
    ],
)
def test_a_sample_leads_back_to_its_model(run, truth, flags):
    truth.save("truth.json")
    drawn = run("sample", "truth.json", "-n", 5000, "--seed", 1).out
    assert drawn == run("sample", "truth.json", "-n", 5000, "--seed", 1).out
    assert run("identify", "data", "--save", "found.json", *flags, data=drawn).status == 0
    assert load("found.json") == truth


def test_families_can_be_pinned_and_joined(run):
    drawn = run("sample", "binomial:trials=12,p=1/3", "-n", 2000, "--seed", 1).out
    both = run("identify", "d", "--family", "Poisson", "--family", "binomial:trials=12", d=drawn)
    assert "Binomial(trials=12, p=1/3)" in both.out
    assert run("identify", "d", "--family", "poisson", "--json").json["status"] == "refuted"


def test_a_declared_alphabet_closes_the_family(run):
    assert (
        run("identify", "peas", "--alphabet", "round,green", "--json", peas=PEAS).json["model"]
        is None
    )


@pytest.mark.parametrize("learner", ["mdl", "frequency", "FrequencyLearner", "kolmogorov-smirnov"])
def test_learn_prints_each_change_of_mind(run, learner):
    result = run("learn", "flips", "--learner", learner, flips="H\nT\nT\n" * 300)
    changes = run("learn", "flips", "--learner", learner, "--json").json["changes"]
    assert changes[-1]["description"] == "2:1 (T=2/3, H=1/3)"
    for change in changes:
        assert f"{change['n']} {change['description']}" in result.words


def test_learn_follows_a_chain(run):
    found = run(
        "learn", "w", "--learner", "markov", "--json", w="\n".join(WEATHER.sample(9000, seed=1))
    )
    assert found.json["description"] == str(WEATHER)


def test_predict_gives_probabilities_or_the_next_symbol(run):
    rows = run("predict", "round=3,wrinkled=1", "new", "--json", new="round\ngreen\nround\n").json
    assert [(r["outcome"], r["exact"], r["bits"]) for r in rows["predictions"]] == [
        ("green", "0", None),
        ("round", "3/4", pytest.approx(0.415, abs=1e-3)),
    ]
    WEATHER.save("weather.json")
    assert "1 r 1/4 0.25 2.000 1 s 3/4" in run("predict", "weather.json", "w", w="rrs\n").words


@pytest.mark.parametrize("command", [["identify"], ["learn"], ["check", "a=1"]])
@pytest.mark.filterwarnings("default:no font")
def test_plots_and_reports_keep_labels_as_text(run, command):
    labels = "$\\frac{$\n_[bold]x[/bold]\n\x1b[31mred\n漢\n" * 30
    result = run(*command, "data", "--no-header", "--plot", "plot.png", data=labels)
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")
    assert "[bold]x[/bold]" in result.out
    assert "\x1b" not in result.out


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        (["identify", "f"], "", "empty"),
        (["identify", "f"], "a,3\nb,-1\n", "line 2.*negative"),
        (["identify", "f"], "value,count\na,3\nb,1.5\n", "line 3.*fraction"),
        (["identify", "f"], "1\n2\nNaN\n1\n", "line 3.*NaN"),
        (["identify", "f"], "x,n\na,3\nb,2,7\nc,1\n", "line 3"),
        (["identify", "f"], "0.131\n2.718\n1.414\n3.142\n", "continuous"),
        (["identify", "absent"], "", "absent"),
        (["identify", "f", "--family", "gauss"], PEAS, "no family"),
        (["identify", "f", "--family", "markov"], PEAS, "order"),
        (["identify", "f", "--family", "markov:order=1000"], PEAS, "limit"),
        (["identify", "f", "--family", "poisson:p=1"], PEAS, "rate"),
        (["identify", "f", "--alpha", "2"], PEAS, "alpha"),
        (["identify", "f", "--effort", "nan"], PEAS, "effort"),
        (["identify", "f", "--as", "words"], PEAS, "--as"),
        (["identify", "f", "--frobnicate"], PEAS, "frobnicate"),
        (["identify", "f", "--save", "m.json", "--plot", "p.doc"], PEAS, "png"),
        (["identify", "f", "--save", "no/m.json"], PEAS, "folder"),
        (["identify", "f", "--save", "f"], PEAS, "uses that file"),
        (["identify", "f", "--family", "zipf", "--save", "m.json"], PEAS, "nothing to write"),
        (["learn", "f"], PEAS, "table of counts"),
        (["learn", "f", "--learner", "oracle"], PEAS, "no learner"),
        (["check", "a=-1,b=2", "f"], PEAS, "negative"),
        (["check", "a=0,b=0", "f"], PEAS, "no distribution"),
        (["check", "a=1e99999", "f"], PEAS, "digits"),
        (["check", "binomial:p=1/2", "f"], PEAS, "round, wrinkled"),
        (["sample", "binomial:p=1/2"], "", "trials"),
        (["sample", "f"], '{"format": 1, "kind": "categ', "cut short"),
        (["sample", "f"], '{"name": "left-pad"}', "not a model file"),
        (["sample", "a=1", "-n", "-1"], "", "size"),
        (["sample", "a=1", "-n", "10000000000"], "", "limit"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, arguments, text, cause):
    result = run(*arguments, f=text)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert re.search(cause, result.err)
    assert os.listdir() == ["f"]


def test_ctrl_c_stops_a_learner_and_keeps_what_it_printed(tmp_path):
    (tmp_path / "flips").write_text("HHT" * 200_000)
    arguments = ["learn", tmp_path / "flips", "--learner", "relative-frequency"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *arguments], text=True, cwd=ROOT, **pipes) as process:
        begun = [process.stdout.readline() for _ in range(8)]
        process.send_signal(signal.SIGINT)
        _, err = process.communicate()
    assert "always H" in "".join(begun)
    assert process.returncode == 130
    assert "Traceback" not in err


@pytest.mark.parametrize(
    ("model", "text", "outcome"),
    [("poisson:rate=10", "12", 12), ("round=3,flat=1", "round", "round")],
)
def test_a_lone_outcome_of_the_model_is_one_value(run, model, text, outcome):
    found = run("predict", model, "one", "--json", one=text + "\n").json["predictions"]
    assert [prediction["outcome"] for prediction in found] == [outcome]


def test_a_chain_predicts_after_short_runs_from_any_state(run):
    MarkovChain({0: {0: 1, 1: 1}, 1: {0: 1}}, initial={0: 1}).save("chain")
    found = run("predict", "chain", "runs", "--json", runs="10\n101\n").json["predictions"]
    assert [(p["run"], p["exact"]) for p in found] == [(1, "1/2"), (1, "1/2"), (2, "1")]


def test_numbers_out_of_range_are_not_split_to_suit_the_model(run):
    assert run("check", "uniform:low=0,high=9", "data", data="12\n45\n33\n").status == 1


def test_a_sample_of_joint_outcomes_is_read_back(run):
    Categorical({("a", "x"): 1, ("a", "y"): 2, ("b", "x"): 1}).save("joint")
    drawn = run("sample", "joint", "-n", 300, "--seed", 1).out
    assert run("check", "joint", "drawn", "--json", drawn=drawn).json["refuted"] is False


DAYS = "date,count\n" + "".join(
    f"2020-{m:02}-{d:02},{d % 4}\n" for m in (1, 2) for d in range(1, 29)
)


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        (["check", "poison:rate=2"], "1\n2\n", "no law is called 'poison'"),
        (["identify"], "value,percent\na,75\nb,25\n", "holds shares"),
        (["identify"], DAYS, "--column 2"),
    ],
)
def test_likely_slips_are_refused(run, arguments, text, cause):
    result = run(*arguments, "data", data=text)
    assert result.status == 2
    assert cause in result.err


def test_a_closed_pipe_is_no_refutation():
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "sample", "a=1,b=1"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=ROOT)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_complexity_prints_the_bound_the_decoder_and_the_program(run, tmp_path):
    x = "".join(format(n, "b") for n in range(1, 200))
    result = run("complexity", "x", "--plot", "bits.png", x=x)
    assert "Decoder: program" in result.words
    assert "the digits in base 2 of 1 + n" in result.words
    assert (tmp_path / "bits.png").stat().st_size > 1000
    found = run("complexity", "x", "--json").json
    assert found["bits"] == len(found["program"]) < 50
    assert "".join(map(str, kolmogorov.run(found["program"]))) == x
    assert run("complexity", "counts", counts="round,5474\nwrinkled,1850\n").status == 2


def test_programs_are_identified_saved_checked_and_learned(run):
    x = "".join(SimpleMeasure("x + n % 3", "ab").sample(4000, seed=0))
    assert "n % 3" in run("identify", "x", "--save", "m.json", "--plot", "fit.png", x=x).words
    assert run("check", "m.json", "x").status == 0
    assert "2/3" in run("predict", "m.json", "x").out
    assert "n % 3" in run("learn", "x", "--learner", "typicality-log", "--plot", "g.png").words
    found = run("identify", "c", "--family", "simple-pmfs:steps=99", c="0,100\n1,200\n2,300\n")
    assert "n + 1, within 99 steps" in found.words


def test_an_automaton_is_not_written_as_text_into_a_picture(run):
    assert "name a .dot file" in run("numerals", "measure", "basque", "--dot", "a.png").err


def test_a_report_begins_with_a_word_that_is_out_of_place(run):
    result = run("check", "smooth=3,wrinkled=1", "f", f=PEAS)
    assert result.words.startswith("Mismatch: the model has 'smooth' where the data has 'round'")
