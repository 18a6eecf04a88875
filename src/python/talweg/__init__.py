"""An optimization playground: race, map, compare, fit, train, plan and cover.

>>> import talweg
>>> report = talweg.run({"formula": "x^2 + 10y^2", "start": [1, 1], "runs": [{"optimizer": "sgd", "lr": 0.05}]})
>>> report.result["runs"][0]["path"].shape[1]
2

`Lab` is the same experiment as a notebook widget. `Planner` chooses your next experiments, and `Stepper` drives an
optimizer with your own gradients.
"""

from typing import TYPE_CHECKING

from ._native import VERSION as __version__
from .errors import InputError, TalwegError, TalwegWarning
from .formulas import Evaluation, evaluate
from .planner import Observation, Planner, Suggestion, Validation
from .report import Report
from .running import run
from .specs import Spec, decode_link, encode_link, labs, resolve
from .stepper import Stepper, rates

if TYPE_CHECKING:
    from .lab import Lab
else:
    # The widget brings IPython, which takes longer to import than all the rest.
    def __getattr__(name: str) -> object:
        if name != "Lab":
            raise AttributeError(f"module 'talweg' has no attribute {name!r}")
        from .lab import Lab

        return Lab

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Evaluation",
    "InputError",
    "Lab",
    "Observation",
    "Planner",
    "Report",
    "Spec",
    "Stepper",
    "Suggestion",
    "TalwegError",
    "TalwegWarning",
    "Validation",
    "__version__",
    "decode_link",
    "encode_link",
    "evaluate",
    "labs",
    "rates",
    "resolve",
    "run",
]
