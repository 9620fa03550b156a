-- PostgreSQL. What are the query's rows in canonical form? One row a leg.
-- day counts from 1970 in UTC. Rows with no proper time share a day that no book holds, so they
-- are always fetched, and then refused.
SELECT
    nullif(btrim(ledger_entry_id::text, E' \t\r\n'), '') AS ledger_entry_id,
    nullif(btrim(transaction_id::text, E' \t\r\n'), '') AS transaction_id,
    nullif(btrim(account::text, E' \t\r\n'), '') AS account,
    {amount}::bigint AS amount,
    upper(btrim(currency::text)) AS currency,
    nullif(btrim(external_ref::text, E' \t\r\n'), '') AS external_ref,
    CASE WHEN isfinite(occurred_at) THEN occurred_at::timestamptz END AS occurred_at,
    nullif(btrim({corrects}::text, E' \t\r\n'), '') AS corrects,
    nullif(btrim({memo}::text, E' \t\r\n'), '') AS memo,
    CASE
        WHEN isfinite(occurred_at)
            THEN (occurred_at::timestamptz AT TIME ZONE 'UTC')::date - DATE '1970-01-01'
        ELSE -9999999
    END AS day
FROM recon_source
