"""Ask and tell: Bayesian optimization of experiments that you run yourself."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .arguments import Array, vector, whole
from .errors import input_error
from .specs import Encoder

Setting = float | str
Goal = str | Mapping[str, float]


@dataclass(frozen=True)
class Suggestion:
    """An experiment to run, or any conditions with their prediction."""

    x: list[Any]
    """Each input's setting: a number, which is an `int` if it is whole, or a category's name."""
    predicted: list[float]
    """The expected value of each outcome. It is empty until there is a model."""
    sd: list[float]
    """The standard deviation of each result about its prediction."""


@dataclass(frozen=True)
class Observation:
    x: list[Any]
    y: list[float]


@dataclass(frozen=True)
class Validation:
    """How well the result at each of the conditions is predicted from the others."""

    measured: list[float]
    predicted: list[float]
    sd: list[float]
    r_squared: float
    """The share of the results' variance that is explained. It is negative if their mean predicts them better."""
    share_inside: float
    """The share of the results that are within two standard deviations of their predictions."""
    is_informative: bool
    """False if the predictions are no better than chance could make them."""


Conditions = Sequence[Setting] | Mapping[str, Setting] | NDArray[Any] | Setting | Suggestion | Observation
"""Each input's setting, in order or by name."""
Outcomes = ArrayLike | Mapping[str, float]
Bounds = Sequence[Sequence[float] | None] | Mapping[str, Sequence[float] | None] | NDArray[Any]


def by_name(values: Any) -> Any:
    """A row of a pandas DataFrame as a dictionary. Anything else stays as it is."""
    is_row = hasattr(values, "to_dict") and hasattr(values, "index")
    return values.to_dict() if is_row and all(isinstance(name, str) for name in values.index) else values


def to_setting(value: Any) -> Any:
    """To the planner, True and False are the names of two categories."""
    return str(value) if isinstance(value, bool | np.bool_) else value


def from_setting(setting: Setting) -> Any:
    if isinstance(setting, str):
        return {"True": True, "False": False}.get(setting, setting)
    return int(setting) if abs(setting) < 2**53 and setting == int(setting) else setting


def with_settings(keys: dict[str, Any]) -> dict[str, Any]:
    return {**keys, "x": [from_setting(setting) for setting in keys["x"]]}


def json_of_conditions(x: Conditions) -> str:
    is_several = isinstance(x, list) and any(isinstance(item, Suggestion | Observation) for item in x)
    if is_several or hasattr(x, "columns"):
        raise input_error("x", "Expected the conditions of one experiment. Call this once for each.")
    settings: Any = x.x if isinstance(x, Suggestion | Observation) else by_name(x)
    is_named = isinstance(settings, Mapping)
    values = settings.values() if is_named else np.array(settings, dtype=object, ndmin=1)
    # As a list, because under a name such as "data" the encoder would look for a file.
    plain = json.loads(Encoder().json([to_setting(value) for value in values], "x"))
    return json.dumps(dict(zip(map(str, settings), plain, strict=True)) if is_named else plain)


def numbers_of_outcomes(outcomes: Outcomes, names: Sequence[str]) -> list[float]:
    values = by_name(outcomes)
    if isinstance(values, Mapping):
        if set(values) != set(names):
            raise input_error("outcomes", f"Expected the names {list(names)}, not {list(values)}.")
        values = [values[name] for name in names]
    numbers = vector(values, "outcomes")
    if not np.isfinite(numbers).all():
        raise input_error("outcomes", "Expected finite numbers. For an experiment without a result, call fail(x).")
    return list(numbers)


class Planner:
    """Chooses experiments: `ask` for some, and `tell` their results. Threads may share one.

    An input is referred to by its name or its index.

    Args:
        bounds: `[low, high]` for each input, or None for one that `levels` or `candidates` describe. A
            dictionary also gives the inputs' names.
        inputs: The inputs' names. The default is x1, x2, ….
        outcomes: The outcomes' names. The default is y1, y2, ….
        levels: For some inputs, the numbers or names that each can have. With one, an input is held.
        steps: For some inputs, the step between their values.
        log: The inputs that act through their order of magnitude.
        whole: The inputs that are whole numbers.
        constraints: Such as "a + b <= 10", or "if solvent = THF then heat <= 66".
        candidates: The conditions to choose from: a DataFrame, a file's path, CSV text, or rows with a header.
        goal: "min" (the default), "max", a target or a limit, or a list of them for two to six outcomes.
        method: As in the lab "bayes" for one outcome, and as in "mobo-osd" for several.
        kernel: That of the Gaussian process.
        noisy: False if repeating an experiment always gives the same result.
        initial: Until there are this many results, suggestions only fill the space.
        reference: The worst acceptable value of each of several outcomes.
        seed: All randomness comes from this.
    """

    def __init__(
        self,
        bounds: Bounds | None = None,
        *,
        inputs: Sequence[str] | None = None,
        outcomes: Sequence[str] | None = None,
        levels: Mapping[Any, Sequence[Setting] | NDArray[Any]] | None = None,
        steps: Mapping[Any, float] | None = None,
        log: Sequence[int | str] | None = None,
        whole: Sequence[int | str] | None = None,
        constraints: Sequence[str] | str | None = None,
        candidates: object = None,
        goal: Goal | Sequence[Goal] | None = None,
        method: str | None = None,
        kernel: Literal["matern", "rbf"] | None = None,
        noisy: bool | None = None,
        initial: int | None = None,
        reference: ArrayLike | None = None,
        seed: int | None = None,
    ) -> None:
        options = {name: value for name, value in locals().items() if name != "self" and value is not None}
        if isinstance(bounds, Mapping):
            names = list(dict.fromkeys([*(inputs or []), *bounds, *(levels or {})]))
            options |= {"inputs": names, "bounds": [bounds.get(name) for name in names]}
        if isinstance(levels, Mapping):
            options["levels"] = {
                name: [to_setting(level) for level in np.array(own, dtype=object, ndmin=1)]
                for name, own in levels.items()
            }
        self._planner = _native.Planner(Encoder().json(options))
        count = len(goal) if isinstance(goal, list | tuple) else 1
        self._outcome_names = [f"y{index + 1}" for index in range(count)] if outcomes is None else list(outcomes)
        self._lock = Lock()

    def ask(self, count: int = 1) -> list[Suggestion]:
        """The next experiments. They steer clear of those asked for earlier and not yet told. See also `used_up`."""
        with self._lock:
            return [
                Suggestion(**with_settings(keys))
                for keys in json.loads(self._planner.ask(whole(count, "count", 0, 10**9)))
            ]

    def tell(self, x: Conditions, outcomes: Outcomes) -> None:
        """Records a result. The experiment need not have been suggested, and results may come in any order."""
        with self._lock:
            self._planner.tell(json_of_conditions(x), numbers_of_outcomes(outcomes, self._outcome_names))

    def cancel(self, x: Conditions) -> None:
        """Stops waiting for a suggested experiment, which may then be suggested again."""
        with self._lock:
            self._planner.cancel(json_of_conditions(x))

    def fail(self, x: Conditions) -> None:
        """Stops waiting for an experiment that gave no result, and never suggests it again."""
        with self._lock:
            self._planner.fail(json_of_conditions(x))

    def predict(self, x: Conditions) -> Suggestion:
        """What an experiment would give. It need not keep to the bounds or the constraints."""
        with self._lock:
            return Suggestion(**with_settings(json.loads(self._planner.predict(json_of_conditions(x)))))

    def validate(self) -> list[Validation]:
        """One for each outcome. The list is empty for fewer than three different conditions."""
        with self._lock:
            return [Validation(**keys) for keys in json.loads(self._planner.validate())]

    def importance(self) -> Array:
        """For each outcome, each input's share of the variation in its predictions."""
        with self._lock:
            return np.array(json.loads(self._planner.importance()), dtype=np.float64)

    @property
    def used_up(self) -> bool:
        """Whether the latest `ask` ran out of untried conditions. It then gave repeats, or if not `noisy` too few."""
        with self._lock:
            return self._planner.is_used_up()

    @property
    def observations(self) -> list[Observation]:
        with self._lock:
            return [Observation(**with_settings(keys)) for keys in json.loads(self._planner.observations())]

    @property
    def best(self) -> list[Observation]:
        """Of the results within the limits, those that no other beats in every objective."""
        with self._lock:
            return [Observation(**with_settings(keys)) for keys in json.loads(self._planner.best())]
