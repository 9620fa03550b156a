"""The widget: it passes clicks to the controls, and draws the page that results."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets
from ipywidgets import VBox

from recon.model.errors import InputError, ReconError, RefusedError
from recon.views.html import stylesheet
from recon.views.lab import script
from recon.views.workbench.controls import Controls
from recon.views.workbench.first_files import FirstFiles
from recon.views.workbench.forms import FORMS
from recon.views.workbench.markup import templates
from recon.views.workbench.pages import PAGES, TABS, Context, Sources
from recon.views.workbench.reader import Reader
from recon.views.workbench.state import Notice, State

if TYPE_CHECKING:
    from recon.api import Book, Run
    from recon.model.calendars import When
    from recon.review.previews import Options

_HERE = Path(__file__).parent
# These leave the page's rows as they are, so nothing is fetched again.
_KEEP_ROWS = {"pick", "pick_all", "pick_none", "ask", "ask_about", "cancel", "dismiss"}


class Workbench(anywidget.AnyWidget):
    """``Workbench(book)`` as the last line of a cell. Showing it changes nothing in the book.

    ``who`` signs the decisions, and defaults as in ``book.review``.
    """

    _esm = script(_HERE / "workbench.js")
    _css = str(stylesheet()) + (_HERE / "workbench.css").read_text(encoding="utf-8")
    html = traitlets.Unicode().tag(sync=True)

    def __init__(self, book: Book, who: str | None = None, as_of: When | None = None) -> None:
        self.book, self.state, self.has_run = book, State(), False
        self._as_of = as_of
        self._review = partial(book.review, who, as_of)
        self._chores: list[Callable[[], object]] = []
        self._context: Context = {}
        self._ticked: object = None  # the ticks, run and decisions for which ``_options`` holds
        self._options: Options | None = None
        super().__init__(html=self._start())
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        return "<Workbench: run this cell in JupyterLab to see it>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """An empty book is shown under the form that sets it up."""
        if self.has_run or self.book.ingests():
            return super()._repr_mimebundle_(**options)
        form = FirstFiles(self.book, self._as_of, partial(self.act, "refresh"))
        return VBox([form, self])._repr_mimebundle_(**options)

    @property
    def run(self) -> Run:
        """The run on the screen, with every decision so far."""
        return self.desk.run

    def act(self, action: str, /, **arguments: Any) -> None:
        """Do what a click does: call that method of ``Controls``. An error shows in the widget."""
        if not self.has_run:
            self.html = self._start()
            return
        state, trail = self.state, self.state.trail
        if action in ("confirm", "cancel") and not state.question:
            return  # the second half of a double click, which must leave the first one's answer
        state.notice = None
        try:
            getattr(self._controls, action)(**arguments)
        except Exception as error:
            self._report(error)
        # If the page cannot be drawn, the nearest one that can carries the error.
        for nearest in (state.trail, trail, trail[:-1] or trail, State().trail):
            state.trail = nearest
            try:
                is_same = self._context["trail"] == nearest and self._reader.run is self.desk.run
                if action not in _KEEP_ROWS or not is_same:
                    self._context = self._fetch()
                self._check_ticks()
                self.html = self._render()
                return
            except Exception as error:
                self._report(error)
        self.html = self._render(with_page=False)

    def prepare(self) -> bool:
        """Do one piece of the work that later clicks need, and say whether any is left.

        The browser asks for these between clicks, once the first screen is up.
        """
        if self.has_run:
            self._current()
        if self._chores:
            try:
                self._chores.pop(0)()
            except Exception as error:
                self._report(error)
                self.html = self._render()
        return bool(self._chores)

    def _start(self) -> str:
        """The overview; or, while the book cannot be run, what it lacks."""
        try:
            self.desk = self._review()
        except InputError as error:
            page = templates().get_template("workbench/start.html")
            is_empty = not self.book.store.snapshot().manifest.batches
            return page.render(title=self.book.folder.name, problem=str(error), is_empty=is_empty)
        self._reader = Reader(self.desk.run)
        self._chores = self._chores_of(self._reader)
        self._controls = Controls(self.book, self.desk, self.state, self._current, self._send_file)
        self._context, self.has_run = self._fetch(), True
        return self._render()

    def _chores_of(self, reader: Reader) -> list[Callable[[], object]]:
        def compile_templates() -> None:
            for name in templates().list_templates(["html"]):
                templates().get_template(name)

        desk = self.desk
        return [
            *(reader.need_words, compile_templates, desk.adjustments, desk.suggestions),
            *(reader.need_rows, reader.need_text, desk.patterns, desk.prepare),
        ]

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        try:
            if message["action"] == "prepare":
                self.prepare()
            else:
                self.act(message["action"], **message["arguments"])
        finally:
            self.send({"answers": message["action"], "has_chores": bool(self._chores)})

    def _current(self) -> Reader:
        if self._reader.run is not self.desk.run:
            self._reader = Reader(self.desk.run)
            self._chores = self._chores_of(self._reader)
        return self._reader

    def _fetch(self) -> Context:
        reader, place = self._current(), self.state.place
        sources = Sources(self.book, self.desk, reader, self.state)
        frame = {"trail": self.state.trail, "counts": reader.catch_up()}
        return frame | PAGES[place.page](sources, **place.arguments)

    def _check_ticks(self) -> None:
        """Drop the ticks on what has cleared, and find what can be done with the rest."""
        state, reader = self.state, self._reader
        if state.picked and self._ticked != (state.picked, reader.run, reader.decisions):
            state.picked = reader.still_open(state.picked)
            self._options = self.desk.options(sorted(state.picked)) if state.picked else None
            self._ticked = set(state.picked), reader.run, reader.decisions

    def _render(self, with_page: bool = True) -> str:
        try:
            is_behind, last_as_of, problem = self.desk.is_behind, self.desk.last_as_of, None
        except ReconError as error:  # such as a typo in recon.toml
            is_behind, last_as_of, problem = False, None, str(error)
        frame = templates().get_template("workbench/frame.html")
        return frame.render(
            self._context,
            state=self.state,
            run=self._reader.run,
            page=f"workbench/{self.state.place.page}.html" if with_page else None,
            title=self._reader.run.settings.company or self.book.folder.name,
            desk=self.desk,
            is_behind=is_behind,
            last_as_of=last_as_of,
            ticked=self._options,
            problem_of_book=problem,
            tabs=TABS,
            forms=FORMS,
        )

    def _report(self, error: Exception) -> None:
        if isinstance(error, RefusedError):  # what the dialog showed may no longer be so
            self.state.question = None
        text = str(error)
        if not isinstance(error, ReconError):
            traceback.print_exception(error)
            text = f"{type(error).__name__}: {error}\nJupyterLab's log console has the traceback."
        self.state.notice = Notice(text, "attention")

    def _send_file(self, name: str, content: bytes) -> None:
        self.send({"download": name}, [content])
