"""Runs the simulation in one process and prints its tables."""

from argparse import ArgumentParser

from benchmarks import coverage
from benchmarks.coverage.scenarios import FOLLOW_UPS, SCENARIOS, Scenario
from benchmarks.coverage.summary import noise_lines, scenario_lines
from benchmarks.coverage.trials import Trial, noise_scores, trials

QUICK_REPLICATES = 40
"""About three minutes. A coverage of 95% then has a standard error of 3.4 points."""


def _by_metric(scenario: Scenario, replicates: range) -> dict[str, list[Trial]]:
    drawn = [trials(scenario, replicate) for replicate in replicates]
    return {metric: [each[metric] for each in drawn] for metric in scenario.metrics}


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.coverage", description=coverage.__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=QUICK_REPLICATES)
    parser.add_argument("--only", default="", help="the scenarios whose data has this text in its name, or 'noise'")
    arguments = parser.parse_args()
    replicates = range(arguments.replicates)

    for scenarios in (SCENARIOS, FOLLOW_UPS):
        if chosen := [each for each in scenarios if arguments.only in each.data]:
            print(*scenario_lines([(each, _by_metric(each, replicates)) for each in chosen]), sep="\n")
    if arguments.only in ("", "noise"):
        print(*noise_lines([noise_scores(replicate) for replicate in replicates]), sep="\n")


if __name__ == "__main__":
    main()
