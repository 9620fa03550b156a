"""One DuckDB join, for scale. It checks nothing, and cannot see a duplicate."""

import json
import sys

import duckdb

QUERY = """
    SELECT
        count(*) FILTER (lines.amount IS NULL),
        count(*) FILTER (legs.amount IS NULL),
        count(*) FILTER (legs.amount <> lines.amount OR legs.currency <> lines.currency)
    FROM (FROM read_parquet($1) WHERE account = 'cash_in_transit') AS legs
    FULL JOIN read_parquet($2) AS lines USING (external_ref)
"""
duckdb.execute("SET enable_progress_bar = false")
counts = duckdb.execute(QUERY, sys.argv[1:]).fetchone()
print(json.dumps(dict(zip(("ledger_only", "gateway_only", "different"), counts, strict=True))))
