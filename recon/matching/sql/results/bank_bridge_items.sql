-- What is paid out minus received made of? One row a payout, or a deposit that has none. One that
-- was matched by hand counts in the gateway of the first payout that its decision names.
WITH deposits AS (
    SELECT *, coalesce(
        min(gateway) FILTER (NOT is_bank_line(bucket) AND decision IS NOT NULL)
            OVER (PARTITION BY decision, part, currency),
        gateway
    ) AS home
    FROM cases LEFT JOIN decided USING (break_id)
    WHERE decision IS NOT NULL OR bucket = 'unexplained_deposit'
)

SELECT
    payout.gateway, payout.currency, coalesce(outcome, bank_status) AS row,
    bank_break_id AS break_id, payout.payout_id AS external_ref, day_of(paid_at) AS day,
    if(outcome IS NULL, cases.due, NULL) AS due, amount AS paid_out, received,
    amount - received AS amount
FROM payout_facts AS payout
LEFT JOIN decided ON decided.break_id = bank_break_id
LEFT JOIN cases ON cases.break_id = bank_break_id
WHERE bank_status IS NOT NULL
UNION ALL
SELECT
    home, currency, coalesce(outcome, bucket), break_id, coalesce(external_ref, detail),
    day_of(occurred_at), if(outcome IS NULL, due, NULL), 0, ledger_amount, -ledger_amount
FROM deposits
WHERE is_bank_line(bucket) AND home IS NOT NULL
