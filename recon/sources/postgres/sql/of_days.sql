-- PostgreSQL. Which legs are fetched? Those of every transaction that touches one of the days,
-- so that each pull balances by itself, whichever other batches are retracted.
WHERE coalesce(transaction_id, '') IN (
    SELECT coalesce(transaction_id, '') FROM entries WHERE day = ANY(ARRAY[{days}]::integer[])
)
