-- One row a named part of paid out minus received. A deposit matched by hand counts as received, in
-- the gateway of the first payout that its decision names.
WITH by_hand AS (
    SELECT
        min(gateway) AS gateway, currency, outcome,
        sum(ledger_amount) FILTER (bucket = 'other_bank_line') AS received
    FROM cases JOIN decided USING (break_id)
    GROUP BY decision, part, currency, outcome
    HAVING received IS NOT NULL
)

SELECT
    gateway, currency, row, sum(paid_out)::BIGINT AS paid_out, sum(received)::BIGINT AS received,
    sum(paid_out - received)::BIGINT AS amount
FROM (
    SELECT gateway, currency, coalesce(outcome, bank_status) AS row, amount AS paid_out, received
    FROM payout_facts LEFT JOIN decided ON decided.break_id = bank_break_id
    WHERE bank_status IS NOT NULL
    UNION ALL
    SELECT gateway, currency, outcome, 0, received FROM by_hand
)
GROUP BY ALL
