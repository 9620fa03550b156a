"""Progress on standard error, for work that turns out to be long."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_PATIENCE_SECONDS = 1.0


class Progress:
    def __init__(self, title: str) -> None:
        self.title = title
        self.step = ""


@contextmanager
def progress(title: str) -> Iterator[Progress]:
    """Show ``title``, the current step and the time taken, once a second has passed."""
    state, done = Progress(title), threading.Event()
    watcher = threading.Thread(target=_watch, args=(state, done), daemon=True)
    watcher.start()
    try:
        yield state
    finally:
        done.set()
        watcher.join()


def _watch(state: Progress, done: threading.Event) -> None:
    if os.environ.get("RECON_QUIET"):
        return
    # A terminal or a notebook redraws one line. A log gets one line a step.
    redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
    started, shown, pause = time.monotonic(), "", _PATIENCE_SECONDS
    while not done.wait(pause):
        pause = 0.2
        text = f"{state.title}: {state.step}" if state.step else state.title
        if redraws:
            text = f"{text} ({time.monotonic() - started:.0f} s)"
        if text != shown:
            line = f"\r{text:{len(shown)}}" if redraws else f"{text}\n"
            print(line, end="", file=sys.stderr, flush=True)
            shown = text
    if redraws and shown:
        print(f"\r{'':{len(shown)}}\r", end="", file=sys.stderr, flush=True)
