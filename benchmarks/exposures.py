"""Verdicts for 5,000 exposures, from real Redis and anvil on loopback, in a fresh process."""

import argparse
import sys
from collections import Counter

from benchmarks.harness import check, in_turn, measure, show, target, title, workspace
from tests.exposure.fleet import PAYER, Fleet, hex32, recording
from tests.exposure.servers import MERCHANT, anvil, redis_server

ROUNDS, PER_ROUND, ROUND_SECONDS, BLOCKS_PER_ROUND = 100, 50, 200, 25
REVIEW = """
import collections, json, sys
from recon.exposure import open_desk
print(json.dumps(collections.Counter(f.verdict for f in open_desk(sys.argv[1]).review().findings)))
"""


def fill(fleet: Fleet, chain, start: int) -> Counter[str]:
    """Each round has 45 recorded payments of one price, and 5 with no recording. Half settle."""
    expected: Counter[str] = Counter()
    for round_number in range(ROUNDS):
        at = start + round_number * ROUND_SECONDS
        names = [f"{round_number}-{n}" for n in range(PER_ROUND)]
        recorded, (paid, *unpaid) = names[:-5], names[-5:]
        for name in recorded:
            fleet.expose(name, 1000, at, scope=f"shop{round_number % 10}.example")
        fleet.record(
            *(
                recording(n, 1000, at, policy_scope=f"shop{round_number % 10}.example")
                for n in recorded
            )
        )
        for name in unpaid:
            fleet.expose(name, 5, at)
        fleet.expose(paid, 2000 + round_number, at)
        chain.move_to(at + 2)
        for amount, settled in ((1000, recorded[:24]), (2000 + round_number, [paid])):
            nonces = [bytes.fromhex(hex32(name)[2:]) for name in settled]
            chain.send(PAYER, "settleOwn(address,uint256,bytes32[])", MERCHANT, amount, nonces)
        chain("anvil_mine", [BLOCKS_PER_ROUND - 3, 8])
        expected.update(settled=24, likely_settled=1, not_settled=PER_ROUND - 25)
    return expected


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    count = ROUNDS * PER_ROUND
    title(f"Exposures: {count:,} over {ROUNDS * BLOCKS_PER_ROUND:,} blocks, half of them settled")
    with workspace() as folder, redis_server() as port:
        fleet = Fleet(folder, port)
        start = fleet.now - ROUNDS * ROUND_SECONDS - 3600
        with anvil(start - 1000, states_kept=1) as chain:
            chain.fund(PAYER)
            fleet.configure(f'rpc_url = "{chain.url}"')
            expected = fill(fleet, chain, start)
            chain.finalize(fleet.now - 600)
            command = (sys.executable, "-c", REVIEW, folder)
            results = in_turn({"list, scan and judge": lambda: measure(*command, env=fleet.env)})
    (result,) = results.values()
    check("the verdicts", result.answer, dict(expected))
    show(results)
    target(f"verdicts for {count:,} exposures", result.seconds, "s", at_most=10)


if __name__ == "__main__":
    main()
