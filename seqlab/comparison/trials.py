"""Trains and scores each method on each split of a task."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from seqlab.comparison.results import Comparison, Curves
from seqlab.comparison.task import Task
from seqlab.errors import OptionError
from seqlab.evaluation.resampling import interval, paired_test, score_of
from seqlab.training.supervision import activity

CURVE_STEP, REPEATS = 3, 3  # Each size is this much smaller than the next, and the small ones are drawn this often.


def run_trials(task: Task, methods: Mapping[str, Any], curves: bool, seed: int, verbose: bool | None) -> Comparison:
    if not methods:
        raise OptionError("There are no methods to compare.")
    outcomes, costs, points = {}, {}, {}
    for name, method in methods.items():
        with activity(f"Training {name}", verbose):
            parts, costs[name] = _trial(task, method)
            outcomes[name] = task.joined(parts)
            if curves:
                whole = task.size(task.splits[0][0]), float(score_of(parts[0].units.sum(axis=0)))
                points[name] = [*_curve(task, method, seed), whole]
    best = max(outcomes, key=lambda name: float(score_of(outcomes[name].units.sum(axis=0))))
    results = [
        {
            "method": name,
            "score": float(score_of(outcome.units.sum(axis=0))),
            "interval": interval(outcome.units),
            "p_value": None if name == best else paired_test(outcome.units, outcomes[best].units),
            **costs[name],
            **outcome.scores(),
        }
        for name, outcome in outcomes.items()
    ]
    return Comparison(task, results, best, Curves(points), outcomes)


def _trial(task: Task, method: Any) -> tuple[list[Any], dict[str, Any]]:
    """The outcome of each split, and the mean costs."""
    train, test = task.splits[0]
    small = task.part(train, task.least / task.size(train), np.random.default_rng(0))
    if small is not None:
        task.predict(task.fit(method, small), small)  # Loading kernels is no cost of the method.
    outcomes, training, predicting = [], 0.0, 0.0
    for train, test in task.splits:
        started = time.perf_counter()
        model = task.fit(method, train)
        if small is not None:  # Tables that are made on first use are a cost of training.
            task.predict(model, small)
        trained = time.perf_counter()
        predicted = task.predict(model, test)
        training, predicting = training + trained - started, predicting + time.perf_counter() - trained
        outcomes.append(task.outcome(model, train, test, predicted))
    return outcomes, {
        "training_seconds": training / len(outcomes),
        f"{task.unit}_per_second": sum(task.size(test) for _, test in task.splits) / predicting,
        "bytes": task.saved_size(model),
    }


def _curve(task: Task, method: Any, seed: int) -> list[tuple[int, float]]:
    """On parts of the first split's training data, which are the same for every method."""
    (train, test), points = task.splits[0], []
    for power in reversed(range(1, 1 + int(np.log(task.size(train) / task.least) / np.log(CURVE_STEP)))):
        draws = [np.random.default_rng([seed, power, draw]) for draw in range(REPEATS if power > 2 else 1)]
        parts = [part for random in draws if (part := task.part(train, CURVE_STEP**-power, random)) is not None]
        if parts:
            scores = [score_of(task.units(task.fit(method, part), test).sum(axis=0)) for part in parts]
            points.append((round(np.mean(list(map(task.size, parts)))), float(np.mean(scores))))
    return points
