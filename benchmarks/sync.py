"""A sync with nothing new, on a small inbox and a large one; and the requests of a Stripe pull."""

import argparse
import math
import time
from collections import Counter
from functools import partial
from pathlib import Path

import polars as pl

import recon
from benchmarks.harness import (
    RECON,
    Measured,
    check,
    in_turn,
    measure,
    show,
    target,
    title,
    workspace,
)
from recon.demo import Company, Generated, generate
from tests.sync.servers import KEY, Stripe, serving

QUIET = {"RECON_QUIET": "1"}


def inbox_of(made: Generated, count: int, folder: Path) -> Path:
    """The same rows whatever the count: half of the files are the ledger's."""
    (inbox := folder / "inbox").mkdir(parents=True)
    ((gateway, lines),) = made.settlements.items()
    for name, path, key in (
        ("ledger", made.ledger, "transaction_id"),
        ("lines", lines, "settlement_line_id"),
    ):
        rows = pl.read_parquet(path).with_columns(file=pl.col(key).rank("dense") % (count // 2))
        for (number,), part in rows.partition_by("file", as_dict=True, include_key=False).items():
            part.write_parquet(inbox / f"{name}-{number}.parquet")
    settings = made.settings.read_text()
    if "[ledger]" not in settings:
        settings += "\n[ledger]\n"
    for table, name in (("[ledger]", "ledger"), (f"[gateways.{gateway}]", "lines")):
        settings = settings.replace(table, f'{table}\nsource = "inbox/{name}-*"')
    (folder / "recon.toml").write_text(settings)
    return recon.init(folder).folder


def synced(made: Generated, book: Path, files: int) -> Measured:
    done = measure(RECON, "sync", "--book", book, "--as-of", made.as_of, "--json", env=QUIET)
    check("the files taken", sum(len(b["files"]) for b in done.answer["ingested"]), files)
    check("the run", Counter(done.answer["breaks"]), Counter(made.breaks))
    return done


def inboxes(counts: list[int], payments: int, runs: int) -> None:
    title(f"{payments:,} payments in an inbox; the median of {runs}, with the report")
    with workspace() as folder:
        made = generate(Company(seed=1, payments=payments), folder / "files")
        quiet = {}
        for count in counts:
            book = inbox_of(made, count, folder / str(count))
            show({f"the first sync, {count:,} files (once)": synced(made, book, count)})
            quiet[f"nothing new, {count:,} files"] = partial(synced, made, book, 0)
        show(results := in_turn(quiet, runs))
    small, large = results.values()
    target("the large inbox against the small", large.seconds / small.seconds, at_most=1.25)


def stripe_requests(days: int, sales: int) -> None:
    title(f"A stand-in for Stripe, with {sales:,} sales and one payout a day")
    account, first = Stripe(), int(time.time()) - (days + 2) * 86_400
    with workspace() as folder, serving(account) as place:
        (folder / "recon.toml").write_text('[gateways.default]\nsource = "stripe:$KEY"')
        recon.init(folder)
        env = QUIET | {"KEY": KEY, "RECON_STRIPE_URL": f"http://{place}", "no_proxy": "127.0.0.1"}
        nights = {"the first pull": range(days), "one more day": [days], "nothing new": []}
        for name, new in nights.items():
            for day in new:
                morning = first + day * 86_400
                for sale in range(sales):
                    account.charge(f"ch_{day}_{sale}", 1000, morning + sale * 43_200 // sales)
                account.pay_out(f"po_{day}", morning + 80_000, morning + 2 * 86_400)
            account.requests.clear()
            done = measure(RECON, "sync", "--book", folder, "--json", env=env)
            lines = len(new) * (sales + 1)
            check(name, sum(batch["added"] for batch in done.answer["ingested"]), lines)
            # The balance twice; the lines by time, with the newest held; payouts; each one's lines.
            needed = 2 + math.ceil((lines + 1) / 100) + math.ceil(len(account.payouts) / 100)
            needed += len(new) * math.ceil((sales + 1) / 100)
            target(name, len(account.requests), "requests", at_most=needed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs=2, default=[10, 1000])
    parser.add_argument("--payments", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--days", type=int, default=30, help="of Stripe's history")
    options = parser.parse_args()
    inboxes(options.files, options.payments, options.runs)
    stripe_requests(options.days, 250)


if __name__ == "__main__":
    main()
