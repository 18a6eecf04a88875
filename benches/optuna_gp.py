"""Optuna's GPSampler on the work of `suggestions` in www/src/site/cases/methods.ts. Prints its row as JSON."""

import json
import math
import statistics
import time

import optuna

SEEDS = 30
MINIMUM = -3.322368011415512
BUMPS = [
    (1.0, [10, 3, 17, 3.5, 1.7, 8], [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886]),
    (1.2, [0.05, 10, 17, 0.1, 8, 14], [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991]),
    (3.0, [3, 3.5, 1.7, 10, 17, 8], [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.665]),
    (3.2, [17, 8, 0.05, 10, 0.1, 14], [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381]),
]
SPACE = {f"x{axis}": optuna.distributions.FloatDistribution(0, 1) for axis in range(6)}


def hartmann(x: list[float]) -> float:
    return -sum(
        height * math.exp(-sum(a * (value - c) ** 2 for value, a, c in zip(x, sharpness, centre)))
        for height, sharpness, centre in BUMPS
    )


def new_study(seed: int) -> optuna.Study:
    return optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed, deterministic_objective=True))


def step(study: optuna.Study) -> float:
    """Asks and tells once, and gives the milliseconds that took."""
    began = time.perf_counter()
    trial = study.ask(SPACE)
    study.tell(trial, hartmann([trial.params[name] for name in SPACE]))
    return 1e3 * (time.perf_counter() - began)


def main() -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    times, regrets = [], []
    for seed in range(SEEDS):
        study = new_study(seed)
        for _ in range(50):
            step(study)
        regrets.append(study.best_value - MINIMUM)
        times += [step(study) for _ in range(5)]
    crowded = new_study(0)
    for index in range(1, 500):
        x = [index * math.sqrt(prime) % 1 for prime in (2, 3, 5, 7, 11, 13)]
        crowded.add_trial(optuna.trial.create_trial(params=dict(zip(SPACE, x)), distributions=SPACE, value=hartmann(x)))
    slow = statistics.median(step(crowded) for _ in range(2))
    name = f"Optuna {optuna.__version__}, natively"
    print(
        json.dumps([name, f"{statistics.mean(times):.0f} ms", f"{slow:,.0f} ms", f"{statistics.median(regrets):.3g}"])
    )


if __name__ == "__main__":
    main()
