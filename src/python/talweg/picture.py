"""The picture of a lab that stays in a saved notebook, where the widget itself needs a kernel."""

import base64
import html
import uuid

from IPython.display import publish_display_data

WIDTH = 720


class Picture:
    """An output of its own below the widget. The live widget hides it by its class, which is its `name`."""

    def __init__(self) -> None:
        self.name = f"talweg-picture-{uuid.uuid4().hex}"
        self._is_displayed = False
        self._bundle = self._bundle_of_text("The lab's picture follows when its run has finished.")

    def _bundle_of_text(self, text: str) -> dict[str, str]:
        return {"text/plain": text, "text/html": f'<p class="{self.name}">{html.escape(text)}</p>'}

    def _publish(self, is_update: bool) -> None:
        publish_display_data(self._bundle, transient={"display_id": self.name}, update=is_update)

    def display(self) -> None:
        self._is_displayed = True
        self._publish(is_update=False)

    def set(self, png: bytes | None, caption: str) -> None:
        """Replaces the picture wherever it is displayed. Without a `png`, only the caption shows."""
        self._bundle = self._bundle_of_text(caption)
        if png is not None:
            data = base64.b64encode(png).decode()
            image = f'<img src="data:image/png;base64,{data}" width="{WIDTH}" alt="{html.escape(caption)}">'
            self._bundle |= {"image/png": data, "text/html": f'<p class="{self.name}">{image}</p>'}
        if self._is_displayed:
            self._publish(is_update=True)
