"""Bring a part of the console into view, which ipywidgets cannot do by itself."""

from pathlib import Path

from anywidget import AnyWidget


class Scroller(AnyWidget):
    _esm = Path(__file__).with_name("scroller.js").read_text(encoding="utf-8")

    def reveal(self, css_class: str) -> None:
        self.send(css_class)
