"""recon straight over the two files, with no book."""

import json
import sys

import recon

ledger, settlements, as_of = sys.argv[1:]
run = recon.reconcile(ledger=ledger, settlements=settlements, as_of=as_of)
print(json.dumps(run.summary()["breaks"]))
