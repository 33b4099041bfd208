"""The PAutomaC problems (Verwer, Eyraud and de la Higuera, 2014): data, true graphs and scores."""

import csv
import re

import numpy as np

from pyident import Automaton, families
from pyident.coding.rows import best_weights
from pyident.io.read import read_data


def fitted_scores(folder):
    """By problem, the score of the true graph with probabilities from the training counts."""
    with (folder / "index.csv").open() as file:
        rows = csv.DictReader(file)
        return {int(row["problem"]): float(row["true_structure_fitted_score"]) for row in rows}


def strings(folder, problem, part):
    """In the file's order."""
    outcomes, codes = read_data(folder / f"{problem}.pautomac.{part}").data._sequence
    return [outcomes[code] for code in codes]


def score(folder, problem, model):
    truth = np.loadtxt(folder / f"{problem}.pautomac_solution.txt", skiprows=1)
    ours = np.exp2(-model.surprisal(strings(folder, problem, "test")))
    return 2 ** -(truth / truth.sum() @ np.log2(ours / ours.sum()))


def percent_above_truth(folder, problem, model):
    truth = np.loadtxt(folder / f"{problem}.pautomac_solution.txt", skiprows=1)
    best = 2 ** -(truth / truth.sum() @ np.log2(truth / truth.sum()))
    return 100 * (score(folder, problem, model) / best - 1)


def true_graph(folder, problem, corpus):
    """The part of the true graph that the corpus uses, with its best rational rows."""
    text = (folder / f"{problem}.pautomac_model.txt").read_text()
    start = int(re.search(r"\((\d+)\)", text)[1])
    moves = {(int(s), int(x)): int(t) for s, x, t in re.findall(r"\((\d+),(\d+),(\d+)\)", text)}
    counts = {start: {}}
    for string, times in corpus.counts.items():
        state = start
        for token in (*string, None):
            row = counts.setdefault(state, {})
            row[token] = row.get(token, 0) + times
            state = moves.get((state, token))
    rows = {}
    for state, row in counts.items():
        weights = zip(row, best_weights(list(row.values())), strict=True)
        rows[state] = {x: w if x is None else (w, moves[state, x]) for x, w in weights}
    return Automaton(rows)


def total_bits(model, corpus):
    return families.Automata().bits(model) - model.log2prob(corpus)


def bits_above_truth(folder, problem, corpus, model):
    """Beside the true graph with its best rows. It is 0 if the model has that graph."""
    truth = true_graph(folder, problem, corpus)
    if model._moves == truth._moves:
        return 0
    return total_bits(model, corpus) - total_bits(truth, corpus)
