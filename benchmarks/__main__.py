"""``python -m benchmarks [NAME [OPTION]...]``: every benchmark in turn, or one by name."""

import os
import platform
import subprocess
import sys

from benchmarks.harness import ROOT

NAMES = (
    "peers",
    "commands",
    "setting_up",
    "readers",
    "statements",
    "closing",
    "sync",
    "suggestions",
    "workbench",
    "exposures",
)


def main(arguments: list[str]) -> int:
    if arguments and arguments[0] not in NAMES:
        print(f"{__doc__}\nNames: {', '.join(NAMES)}. Each takes --help.", file=sys.stderr)
        return 2
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    failed = []
    for name in arguments[:1] or NAMES:
        print(f"\n=== {name} ===", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}", *arguments[1:]]
        if subprocess.run(command, cwd=ROOT).returncode:
            failed.append(name)
    if failed:
        print(f"\nFailed: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
