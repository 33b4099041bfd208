"""Which planted bugs check_learner catches: python -m tests.benchmarks.planted_bugs

Each file bugs_*.py beside this one is a group, which is reported by itself. It has a docstring, and
BUGS, which maps the name of a bug to a pair: what makes the learner, and its family. It may have
SOUND too, in the same form, for learners that must pass. All times are CPU seconds.
"""

import argparse
import importlib
import re
import time
from pathlib import Path

from pyident.families import MarkovChains, RationalPmfs
from pyident.support.words import shorten
from pyident.testing import check_learner
from tests.benchmarks import plain_learners

_OF_COINS = "Batched Theorem1 Eager Wide FourthRoot IteratedLogarithm Bernstein FewCandidates"
SOUND = {
    name: (getattr(plain_learners, name), RationalPmfs("HT"))
    for name in [*_OF_COINS.split(), "Epochs", "EveryOther", "Mdl", "Bayes"]
}
SOUND["Corollary1"] = plain_learners.Corollary1, MarkovChains("ab", order=1, ergodic=True)


def attempt(learner, family, **options):
    """The cause that a failure names, or None for a pass; and the time."""
    began, cause = time.process_time(), None
    try:
        check_learner(learner, family, **options)
    except AssertionError as failure:
        named = re.search(r"Likely cause: (.*?)(\. |\.$)", str(failure))
        cause = named[1] if named else str(failure).splitlines()[0]
    except (ArithmeticError, ValueError) as error:
        if not hasattr(error, "__notes__"):  # the check notes the stream on a learner's own error
            raise
        cause = f"raises {type(error).__name__}"
    return cause, time.process_time() - began


def report_bugs(group, bugs, options):
    print(group.__doc__.splitlines()[0])
    caught = dict.fromkeys(["deep"] if options.deep_only else ["default", "deep"], 0)
    for name, subject in bugs.items():
        print(f"  {name}")
        for check in caught:
            settings = {"deep": check == "deep", "seconds": options.seconds, "seed": options.seed}
            cause, seconds = attempt(*subject, **settings)
            caught[check] += cause is not None
            outcome = "MISSED" if cause is None else f"caught: {shorten(cause, 72)}"
            print(f"    {check:8}{seconds:5.1f} s  {outcome}", flush=True)
    for check, count in caught.items():
        print(f"  The {check} check caught {count} of {len(bugs)}.")


def report_sound(name, subject, options):
    seeds = range(options.seed, options.seed + options.seeds)
    runs = {
        seed: attempt(*subject, deep=True, seconds=options.seconds, seed=seed) for seed in seeds
    }
    failed = {seed: cause for seed, (cause, _) in runs.items() if cause is not None}
    times = [seconds for _, seconds in runs.values()]
    print(
        f"  {name:20} {len(failed)} of {len(runs)} seeds fail; {sum(times) / len(times):.1f} s on"
        f" average, {max(times):.1f} s at most {failed or ''}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="bugs, sound learners, groups, or 'sound'")
    parser.add_argument("--seeds", type=int, default=1, help="how many, for each sound learner")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seconds", type=float, default=30, help="for one deep check")
    parser.add_argument("--deep-only", action="store_true", help="leave out the default check")
    options = parser.parse_args()

    def chosen(subjects, group):
        whole = not options.names or group in options.names
        return {name: each for name, each in subjects.items() if whole or name in options.names}

    sound = chosen(SOUND, "sound")
    for path in sorted(Path(__file__).parent.glob("bugs_*.py")):
        group = importlib.import_module(f"tests.benchmarks.{path.stem}")
        sound |= chosen(getattr(group, "SOUND", {}), "sound")
        if bugs := chosen(group.BUGS, path.stem):
            report_bugs(group, bugs, options)
    if sound:
        print("Sound learners, under the deep check")
    for name, subject in sound.items():
        report_sound(name, subject, options)


if __name__ == "__main__":
    main()
