"""Bring a part of the console into view, which ipywidgets cannot do by itself."""

from pathlib import Path

from anywidget import AnyWidget

from recon.views.lab import script


class Scroller(AnyWidget):
    _esm = script(Path(__file__).with_name("scroller.js"))

    def reveal(self, css_class: str) -> None:
        self.send(css_class)
