"""A write that runs out of room says so in one message, and completes once there is room."""

import random
import resource
import shutil
import subprocess
from collections import Counter
from contextlib import contextmanager

import recon
from tests.faults.processes import forked
from tests.faults.story import holdings

PAGE = 4096
MOST_PAGES = 4096


def fill(writes, work, seed, numbers):
    """Each write gets too little room, then more and more, on the same book, until it fits."""
    outcomes = Counter()
    with _small_disk(work / "disk") as is_mounted:
        for number in numbers:
            write, rng = writes[number % len(writes)], random.Random(f"{seed}/{number}")
            folder = write.copy_to(work / "disk" / "book")
            limit = _full_but_for if is_mounted and rng.random() < 0.75 else _files_up_to
            try:
                refusals = forked(_squeeze, write, folder, limit, rng)
                forked(write.recover, folder, True)
            except AssertionError as error:
                raise AssertionError(f"Fill {number} of seed {seed}, in {write.name!r}") from error
            outcomes["on a full disk" if limit is _full_but_for else "at a file limit"] += refusals
    return outcomes


def _squeeze(write, folder, limit, rng):
    pages, refusals = 0, 0
    while pages < MOST_PAGES:
        try:
            with limit(folder, pages):
                write.write(folder)
        except recon.ReconError as error:
            message = str(error)
            assert "free space" in message and "\n" not in message, message
            assert error.exit_status == 2, message
        else:
            assert refusals, "It needed no room at all."
            return refusals
        assert holdings(folder) == write.before, f"It failed, yet changed the book: {message}"
        pages, refusals = pages + rng.randint(1, 2 + pages), refusals + 1
    raise AssertionError(f"It never fits: {message}")


@contextmanager
def _small_disk(folder):
    """Only root may mount one. For others, a limit on the size of files stands in."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={MOST_PAGES * PAGE}", "tmpfs", folder]
    is_mounted = shutil.which("mount") and not subprocess.run(mount, capture_output=True).returncode
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", folder], check=True)


@contextmanager
def _full_but_for(folder, pages):
    filler = folder.with_name("filler")
    filler.write_bytes(bytes(max(shutil.disk_usage(folder).free - pages * PAGE, 0)))
    try:
        yield
    finally:
        filler.unlink()


@contextmanager
def _files_up_to(_folder, pages):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (pages * PAGE // 4, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
