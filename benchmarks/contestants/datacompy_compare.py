"""datacompy's Polars compare, reading only the rows and columns that it needs. No text report."""

import json
import sys

import polars as pl
from datacompy import PolarsCompare

ledger, settlements = sys.argv[1:]
columns = ["external_ref", "amount", "currency"]
legs = pl.scan_parquet(ledger).filter(account="cash_in_transit").select(columns).collect()
result = PolarsCompare(legs, pl.read_parquet(settlements, columns=columns), "external_ref")
answer = {
    "ledger_only": result.df1_unq_rows.height,
    "gateway_only": result.df2_unq_rows.height,
    "different": result.intersect_rows.height - result.count_matching_rows(),
}
print(json.dumps(answer))
