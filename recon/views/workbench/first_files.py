"""An empty book's first screen: upload the exports, and answer what they leave open."""

import tempfile
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Any

import anywidget
import traitlets

from recon.api import Book, UnsettledError
from recon.api.setting_up import SetUp, set_up
from recon.model.calendars import When
from recon.model.errors import ReconError
from recon.setup.draft import Question
from recon.store.inputs import Named
from recon.views.html import stylesheet
from recon.views.workbench.markup import templates

_HERE = Path(__file__).parent


class FirstFiles(anywidget.AnyWidget):
    """``when_done`` is called once the book is set up. Until then nothing is written to it."""

    _esm = (_HERE / "first_files.js").read_text(encoding="utf-8")
    _css = str(stylesheet()) + "".join(
        (_HERE / name).read_text(encoding="utf-8") for name in ("workbench.css", "first_files.css")
    )
    html = traitlets.Unicode().tag(sync=True)

    def __init__(self, book: Book, as_of: When | None, when_done: Callable[[], object]) -> None:
        self.book, self._as_of, self._when_done = book, as_of, when_done
        self._uploads = tempfile.TemporaryDirectory(prefix="recon-")
        self._paths: dict[str, Path] = {}
        self._count = 0
        self._questions: dict[str, Question] = {}
        self._answers: dict[str, str] = {}
        self._made: SetUp | None = None
        super().__init__(html=self._render())
        self.on_msg(lambda _widget, message, buffers: self.receive(message, buffers))

    def receive(self, message: dict[str, Any], buffers: Sequence[bytes] = ()) -> None:
        """A file comes in pieces, since Jupyter limits a message's size."""
        problem = None
        try:
            if message["action"] == "upload":
                self._upload(message["name"], message["offset"], buffers[0])
            elif message["action"] == "remove":
                self._paths.pop(message["name"]).unlink()
            elif not self._made:
                self._set_up(message["answers"])
        except ReconError as error:
            problem = str(error)
        except Exception as error:
            traceback.print_exception(error)
            problem = f"{type(error).__name__}: {error}"
            if message["action"] == "upload":  # half a file must not be taken for all of it
                self._paths.pop(message["name"], None)
        self.html = self._render(problem)
        self.send({"answers": message["action"]})

    def _upload(self, name: str, offset: int, piece: bytes) -> None:
        if not offset:
            self._count += 1
            self._paths[name] = Path(self._uploads.name, f"{self._count}{PurePath(name).suffix}")
        with self._paths[name].open("ab") as file:
            file.write(piece)

    def _set_up(self, answers: dict[str, str]) -> None:
        self._answers = {key: text.strip() for key, text in answers.items() if text.strip()}
        files = [Named(name, path) for name, path in self._paths.items()]
        if not files:
            raise ReconError("Choose the exports first.")
        try:
            self._made = set_up(self.book.folder, files, self._answers, as_of=self._as_of)
        except UnsettledError as error:
            # Those that were answered stay on the page, where they can be corrected.
            answered = {key: q for key, q in self._questions.items() if key in self._answers}
            self._questions = answered | {question.key: question for question in error.questions}
            return
        self._uploads.cleanup()
        self._when_done()

    def _render(self, problem: str | None = None) -> str:
        return (
            templates()
            .get_template("workbench/first_files.html")
            .render(
                title=self.book.folder.name,
                names=list(self._paths),
                questions=self._questions.values(),
                answers=self._answers,
                problem=problem,
                made=self._made,
            )
        )
