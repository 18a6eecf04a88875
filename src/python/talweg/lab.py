"""`<talweg-lab>` as a notebook widget. Its script is www/src/notebook/widget.ts."""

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
from .running import run
from .specs import Encoder, Spec, resolve

STATIC = Path(__file__).parent / "static"
# The only files that the page can ask for.
FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.is_file()}
KERNEL = uuid.uuid4().hex
# How long displaying a lab waits for its first picture.
PICTURE_SECONDS = 3.0


class ResolvedSpec(dict[str, Any]):
    """A spec that has been checked already. Nothing in it names a file to read."""


class SpecTrait(traitlets.TraitType[dict[str, Any], Spec]):
    def validate(self, obj: object, value: Spec) -> dict[str, Any]:
        return dict(value) if isinstance(value, ResolvedSpec) else resolve(value)


def names_of(names: Sequence[str] | str | None) -> str | None:
    return names if names is None or isinstance(names, str) else " ".join(names) or "none"


class Lab(anywidget.AnyWidget):
    """A live lab in a notebook. It runs in the browser, and gets all its files from the kernel.

    `spec` follows the reader's edits, can be set, and can be watched with `observe`.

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
    _attributes = traitlets.Dict().tag(sync=True)
    _kernel = traitlets.Unicode(KERNEL).tag(sync=True)
    _picture_class = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        spec: Spec = "landscape",
        *,
        controls: Sequence[str] | str | None = None,
        figures: Sequence[str] | str | None = None,
        autoplay: bool | None = None,
        loop: bool = False,
        theme: Literal["light", "dark"] | None = None,
        bare: bool = False,
    ) -> None:
        attributes = {
            "controls": names_of(controls),
            "figures": names_of(figures),
            "autoplay": None if autoplay is None else json.dumps(autoplay),
            "loop": "" if loop else None,
            "theme": theme,
            "bare": "" if bare else None,
        }
        self._picture = Picture()
        self._spec_pieces: list[str] = []
        # With the JSON of the spec that it belongs to.
        self._last_report: tuple[str, Report] | None = None
        super().__init__(
            spec=ResolvedSpec(resolve(spec)),
            _attributes={name: value for name, value in attributes.items() if value is not None},
            _picture_class=self._picture.name,
        )
        self.on_msg(self._receive)

    def patch(self, patch: Mapping[str, Any]) -> None:
        """Changes some keys, as in `{"runs.0.lr": 0.05}`. None restores a default, as does a change that outdates it."""
        self.spec = ResolvedSpec(json.loads(_native.patch(json.dumps(self.spec), Encoder().json(patch))))

    @property
    def report(self) -> Report:
        """The report of the current spec. The kernel computes it at first need, so it needs no browser."""
        return self._report(progress=True)

    def _report(self, progress: Progress) -> Report:
        spec = json.dumps(self.spec)
        if self._last_report is None or self._last_report[0] != spec:
            # The lab shows them itself.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", TalwegWarning)
                self._last_report = (spec, run(spec, progress=progress))
            self._set_picture(self._last_report[1])
        return self._last_report[1]

    def _set_picture(self, report: Report) -> None:
        plot = first_plot(report, self._attributes.get("figures", "").replace(",", " ").split())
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
            self._report(keep_deadline)
        except (TimeoutError, TalwegError):
            # The browser then sends the picture, or shows the error.
            pass
        self._picture.display()

    def _receive(self, _: object, message: dict[str, Any], buffers: Sequence[memoryview]) -> None:
        match message:
            case {"kind": "read", "name": str(name)}:
                self.send({"kind": "file", "name": name}, [FILES[name].read_bytes()] if name in FILES else [])
            case {"kind": "picture", "caption": str(caption)}:
                self._picture.set(bytes(buffers[0]), caption)
            case {"kind": "spec", "index": int(index), "count": int(count), "text": str(text)}:
                self._spec_pieces[index:] = [text]
                if len(self._spec_pieces) == count:
                    self.spec = ResolvedSpec(json.loads("".join(self._spec_pieces)))

    def __repr__(self) -> str:
        return f"<talweg.Lab of {self.spec['lab']}>"
