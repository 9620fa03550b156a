-- Those amounts as cases. One that spans currencies is told in the first of them. One row a break.
SELECT
    break_id, gateway, bucket, min(first) AS currency, arg_min(ref, (side, id)) AS external_ref,
    sum(if(side = 'ledger', gross, -gross)) FILTER (currency = first) AS difference,
    sum(gross) FILTER (currency = first AND side = 'ledger') AS ledger_amount,
    sum(gross) FILTER (currency = first AND side = 'gateway') AS gateway_amount,
    min("at") AS occurred_at, max(due) AS due, min(id) FILTER (side = 'gateway') AS line_id,
    min(id) FILTER (side = 'ledger' AND detail IS DISTINCT FROM 'alone') AS transaction_id,
    if(taken_from = 'held', 'hold', taken_from) AS kind, min(detail) AS detail,
    string_agg(concat_ws(' ', side, gross, currency), ' ' ORDER BY side, currency, gross) AS state
FROM (SELECT *, min(currency) OVER (PARTITION BY break_id) AS first FROM unexplained)
GROUP BY break_id, gateway, bucket, taken_from
