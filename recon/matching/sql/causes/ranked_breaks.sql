-- In which order may breaks account for each other? One row a break, if there are several.
-- What is wrong with a row comes before what that does to its payout, its deposit and its fees.
--
-- Among many breaks, equal amounts are found by chance. So in a busy month each stands for itself.
WITH breaks AS NOT MATERIALIZED (
    SELECT *, last_day(day_of(occurred_at)) AS month FROM raised WHERE is_break
),

busy_months AS (SELECT gateway, currency, month FROM breaks GROUP BY ALL HAVING count(*) > 25),

described AS (
    SELECT
        raised.* EXCLUDE (month), day_of(occurred_at) AS day,
        raised.gateway IN getvariable('summary_gateways') AS in_summary,
        -- An implied payout is the sum of its lines, so a gap in them shows against the ledger.
        bucket = 'payout_mismatch'
            OR (bucket = 'amount_mismatch' AND kind = 'payout' AND implied) IS TRUE AS is_gap
    FROM (FROM breaks ANTI JOIN busy_months USING (gateway, currency, month)) AS raised
    LEFT JOIN payout_sums USING (gateway, currency, payout_id)
)

SELECT *, row_number() OVER (ORDER BY CASE
    WHEN bucket = 'fee_mismatch' THEN 9
    WHEN bucket IN ('unexplained_deposit', 'over_refund') THEN 8
    WHEN is_gap AND detail = 'unlisted' THEN 7
    WHEN bucket = 'missing_in_ledger' AND kind = 'payout' THEN 6
    WHEN bucket IN ('missing_in_bank', 'bank_mismatch', 'returned_payout') THEN 5
    WHEN is_gap THEN 4
    WHEN bucket = 'missing_payout' THEN 3
    WHEN bucket = 'hold_mismatch' THEN 2
    WHEN kind = 'adjustment' AND bucket = 'missing_in_ledger' THEN 1
    WHEN kind = 'fee' THEN 1
    ELSE 0
END, ledger_amount IS NULL, occurred_at, currency, break_id) AS rank
FROM described
QUALIFY count(*) OVER () > 1
