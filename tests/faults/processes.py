"""Cheap processes: forks of a parent that has imported everything and connected to nothing."""

import multiprocessing
import os
import signal
import sqlite3
import sys
import threading
import traceback

_WAIT_SECONDS = 900
_CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir"}


class Forked:
    """``work(*arguments)``, running in a process of its own."""

    def __init__(self, work, *arguments):
        def answer():
            try:
                sender.send((work(*arguments), None))
            except BaseException:
                sender.send((None, traceback.format_exc()))

        context = multiprocessing.get_context("fork")
        self._receiver, sender = context.Pipe(duplex=False)
        self.process = context.Process(target=answer, daemon=True)
        self.process.start()
        sender.close()

    def result(self, if_killed=AssertionError):
        """What it returned. Its own failure is raised here, and so is a hang."""
        assert self._receiver.poll(_WAIT_SECONDS), "The process hangs."
        try:
            value, failure = self._receiver.recv()
        except EOFError:
            self.process.join()
            status = self.process.exitcode
            assert status == -signal.SIGKILL and if_killed is not AssertionError, f"Exit {status}."
            return if_killed
        self.process.join()
        assert not failure, failure
        return value


def forked(work, *arguments):
    return Forked(work, *arguments).result()


def die_after(seconds):
    if not seconds:
        os.kill(os.getpid(), signal.SIGKILL)
    timer = threading.Timer(seconds, die_after, [0])
    timer.daemon = True
    timer.start()


def at_each_point(folder, visit):
    """Call ``visit(what)`` before each change to a file of the book, and each write of its journal.

    It lasts as long as the process.
    """

    def on_file(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in _CHANGES) and str(arguments[0]).startswith(str(folder)):
            visit(event)

    def on_statement(text):
        if (word := text.split()[0]) in ("BEGIN", "INSERT", "COMMIT"):
            visit(word)

    def traced(*arguments, connect=sqlite3.connect, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(on_statement)
        return db

    sys.addaudithook(on_file)
    sqlite3.connect = traced
