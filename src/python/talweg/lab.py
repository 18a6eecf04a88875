"""`<talweg-lab>` as a notebook widget. Its script is www/src/notebook/widget.ts."""

import copy
import json
import time
import uuid
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import anywidget
import traitlets
from IPython.display import publish_display_data

from . import _native
from .errors import TalwegError, TalwegWarning
from .picture import Picture
from .progress import Progress
from .report import Report, first_plot
from .running import run_encoded
from .specs import Encoder, Spec

STATIC = Path(__file__).parent / "static"
# The only files that the page can ask for.
STATIC_FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.is_file()}
KERNEL = uuid.uuid4().hex
# How long displaying a lab waits for its first picture.
PICTURE_SECONDS = 3.0


Names = Sequence[str] | str


class ResolvedSpec(dict[str, Any]):
    """A spec that has been checked already. Nothing in it names a file to read."""


class SpecTrait(traitlets.TraitType[dict[str, Any], Spec]):
    def validate(self, obj: Any, value: Spec) -> dict[str, Any]:
        if isinstance(value, ResolvedSpec):
            return dict(value)
        return dict(json.loads(_native.resolve(obj._encoder.spec(value))))

    def get(self, obj: traitlets.HasTraits, cls: type[Any] | None = None) -> dict[str, Any] | None:
        # The browser would not learn of a change inside the dictionary.
        return copy.deepcopy(super().get(obj, cls))


class NamesTrait(traitlets.TraitType[str, Names]):
    """As the element's attributes have them: separated by spaces."""

    def validate(self, obj: Any, value: Names) -> str:
        return value if isinstance(value, str) else " ".join(value) or "none"


class Lab(anywidget.AnyWidget):
    """A live lab in a notebook. It runs in the browser, and gets all its files from the kernel.

    `spec` follows the reader's edits, can be set, and can be watched with `observe`. The other arguments can be set
    later too.

    Args:
        spec: As for `talweg.run`. The default is a race.
        controls: The names or paths of the controls to show. The default is all.
        figures: The ids of the figures to show, in order. The default is all.
        autoplay: Whether the timeline plays when the lab comes into view. By default a race's does.
        loop: Whether it then plays again and again.
        theme: The default is the notebook's.
        bare: Whether to show only the pictures.
    """

    # As text, because anywidget would watch a file for changes.
    _esm = (STATIC / "widget.js").read_text(encoding="utf-8")

    spec = SpecTrait({}).tag(sync=True, from_json=lambda spec, _: ResolvedSpec(spec))
    controls = NamesTrait("all").tag(sync=True)
    figures = NamesTrait("all").tag(sync=True)
    autoplay = traitlets.Bool(None, allow_none=True).tag(sync=True)
    loop = traitlets.Bool().tag(sync=True)
    theme = traitlets.Enum(["light", "dark"], None, allow_none=True).tag(sync=True)
    bare = traitlets.Bool().tag(sync=True)
    _kernel = traitlets.Unicode(KERNEL).tag(sync=True)
    _picture_class = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        spec: Spec = "landscape",
        *,
        controls: Names = "all",
        figures: Names = "all",
        autoplay: bool | None = None,
        loop: bool = False,
        theme: Literal["light", "dark"] | None = None,
        bare: bool = False,
    ) -> None:
        # One for all specs, so that a report never replaces a file that any of them was read from.
        self._encoder = Encoder()
        self._picture = Picture()
        self._spec_pieces: list[str] = []
        self._reports_by_spec: dict[str, Report] = {}
        super().__init__(
            spec=ResolvedSpec(json.loads(_native.resolve(self._encoder.spec(spec)))),
            controls=controls,
            figures=figures,
            autoplay=autoplay,
            loop=loop,
            theme=theme,
            bare=bare,
            _picture_class=self._picture.name,
        )
        self.on_msg(self._receive)

    def patch(self, patch: Mapping[str, Any]) -> None:
        """Changes some keys, as in `{"runs.0.lr": 0.05}`. None restores a default.

        As on the page, the keys that depend on a changed one go back to their defaults too: a new optimizer drops the
        old one's numbers, and a table with other columns its model.
        """
        self.spec = ResolvedSpec(json.loads(_native.patch(json.dumps(self.spec), self._encoder.json(patch))))

    @property
    def report(self) -> Report:
        """The report of the current spec. The kernel computes it at first need, so it needs no browser."""
        return self._report(progress=True)

    def _report(self, progress: Progress) -> Report:
        spec = json.dumps(self.spec)
        if spec not in self._reports_by_spec:
            # Those of earlier specs would be reported with this one.
            self._encoder.warnings.clear()
            self._reports_by_spec = {spec: run_encoded(spec, self._encoder, progress)}
            self._set_picture(self._reports_by_spec[spec])
        return self._reports_by_spec[spec]

    def _set_picture(self, report: Report) -> None:
        plot = first_plot(report, self.figures.replace(",", " ").split())
        if plot is None:
            self._picture.set(None, "This lab has only tables.")
        else:
            self._picture.set(report.png(plot["id"]), plot["caption"])

    def _ipython_display_(self) -> None:
        deadline = time.monotonic() + PICTURE_SECONDS

        def keep_deadline(fraction: float) -> None:
            if fraction < 1 and time.monotonic() > deadline:
                raise TimeoutError

        publish_display_data(*self._repr_mimebundle_() or ({},))
        try:
            # The live lab shows the run's warnings above its figures.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", TalwegWarning)
                self._report(keep_deadline)
        except (TimeoutError, TalwegError):
            # The browser then sends the picture, or shows the error.
            pass
        self._picture.display()

    def _receive(self, _: object, message: dict[str, Any], buffers: Sequence[memoryview]) -> None:
        match message:
            case {"kind": "read", "name": str(name)}:
                self.send(
                    {"kind": "file", "name": name}, [STATIC_FILES[name].read_bytes()] if name in STATIC_FILES else []
                )
            case {"kind": "picture", "caption": str(caption)}:
                self._picture.set(bytes(buffers[0]), caption)
            case {"kind": "spec", "index": int(index), "count": int(count), "text": str(text)}:
                self._spec_pieces[index:] = [text]
                if len(self._spec_pieces) == count:
                    self.spec = ResolvedSpec(json.loads("".join(self._spec_pieces)))

    def __repr__(self) -> str:
        return f"<talweg.Lab of {self.spec['lab']}>"
