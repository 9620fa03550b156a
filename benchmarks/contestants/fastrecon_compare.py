"""fastrecon's keyed compare at its fastest: counts only, on legs filtered beforehand."""

import json
import sys
from functools import partial

import duckdb
from fastrecon import ParquetFile, ReconConfig, compare

# At each start it tries to download two extensions that Parquet has no use for. Offline that
# wastes seconds, which are no part of its work, so it is pointed at a folder that has none.
duckdb.connect = partial(duckdb.connect, config={"custom_extension_repository": sys.prefix})

legs, lines = sys.argv[1:]
# Its fingerprint pass pays off only on equal files, and both schemas are known to agree.
config = ReconConfig(sample_limit=0, fast_path=False, infer_logical_types=False)
result = compare(ParquetFile(legs), ParquetFile(lines), keys=["external_ref"], config=config)
answer = {
    "ledger_only": result.missing_in_right + result.duplicate_keys_left,
    "gateway_only": result.missing_in_left + result.duplicate_keys_right,
    "different": result.changed_rows,
}
print(json.dumps(answer))
