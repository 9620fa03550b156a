-- The outcomes that share a break_id, as one case. A currency mismatch is in the ledger's currency.
-- `state` changes whenever the rows under a case do, so that a decision on it can lapse.
CREATE MACRO cases_of(source) AS TABLE
WITH sides AS NOT MATERIALIZED (
    SELECT
        break_id, gateway, ref, bucket, rule, due, "at", day, lines,
        CASE WHEN is_summary THEN 'summary' ELSE kind END AS kind,
        CASE side WHEN 'ledger' THEN currency END AS ledger_currency,
        CASE side WHEN 'ledger' THEN gross END AS ledger_amount,
        CASE side WHEN 'ledger' THEN id END AS transaction_id,
        CASE side WHEN 'gateway' THEN currency END AS line_currency,
        CASE side WHEN 'gateway' THEN gross END AS gateway_amount,
        CASE side WHEN 'gateway' THEN id END AS line_id,
        CASE side WHEN 'gateway' THEN payout_id END AS payout_id
    FROM query_table(source)
),

gathered AS (
    SELECT
        break_id, gateway, ref, bucket, rule, max(due) AS due,
        min(COLUMNS('^(at|day|kind|.*_currency|(transaction|line|payout)_id)$')),
        sum(COLUMNS('^(lines|.*_amount)$'))::BIGINT
    FROM sides
    GROUP BY break_id, gateway, ref, bucket, rule
),

-- Currencies are never added up: a side that has several gives the amount of its first.
first_currencies AS (
    SELECT
        break_id, arg_min(amount, currency) FILTER (side = 'ledger') AS booked,
        arg_min(amount, currency) FILTER (side = 'gateway') AS reported
    FROM amounts_by_currency(source)
    GROUP BY break_id
)

SELECT
    break_id, gateway, ref AS external_ref, bucket,
    coalesce(ledger_currency, line_currency) AS currency,
    coalesce(booked, coalesce(ledger_amount, 0) - coalesce(gateway_amount, 0)) AS difference,
    coalesce(booked, gathered.ledger_amount) AS ledger_amount,
    coalesce(reported, gathered.gateway_amount) AS gateway_amount, "at" AS occurred_at, due,
    CASE WHEN rule = 'stale' THEN if(ledger_amount IS NULL, 'ledger', 'gateway') END AS waits_on,
    transaction_id, line_id, payout_id, kind,
    CASE WHEN rule = 'currencies' THEN line_currency END AS detail,
    concat_ws(' ', ledger_amount, '/', gateway_amount, day, transaction_id, line_id, lines) AS state
FROM gathered LEFT JOIN first_currencies USING (break_id)
