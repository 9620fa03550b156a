-- Where does a ledger fee belong that has no line under its reference? One row a fee.
--
-- With the payout or month that its reference names; else with the one unbooked fee line, or
-- payout's fees, of its amount within the window. What is left is placed in a month by fee_groups.
WITH loose AS MATERIALIZED (
    SELECT
        row_number() OVER () AS no, gateway, own_currency AS currency, fee_ref AS ref, day,
        booked_fee
    FROM flows
    WHERE fee_day IS NULL AND booked_fee <> 0 AND NOT is_open AND NOT fees_by_day
        AND bucket <> 'before_start'
),

fee_lines AS (
    SELECT gateway, currency, fee AS amount, day, payout_id, earliest AS first_day, due AS last_day
    FROM (SELECT * EXCLUDE (due) FROM outcomes WHERE bucket = 'fee' AND side = 'gateway')
    ANTI JOIN (FROM outcomes WHERE bucket = 'fee' AND side = 'ledger') USING (gateway, ref)
    JOIN calendar USING (gateway, day)
),

wants AS MATERIALIZED (
    SELECT row_number() OVER () AS no, gateway AS lot, *
    FROM (
        FROM fee_lines
        UNION ALL
        SELECT gateway, currency, fees, day, payout_id, booked_from, booked_by
        FROM payout_windows AS payout
        WHERE gateway IN (SELECT name FROM gateways WHERE fees_booked = 'payout')
            AND NOT EXISTS (FROM fee_lines WHERE payout_id = payout.payout_id AND amount = fees)
            AND NOT EXISTS (FROM flows WHERE payout_id = payout.payout_id AND booked_fee <> 0)
            AND NOT EXISTS (FROM loose WHERE ref = payout.payout_id)
    )
    WHERE EXISTS (FROM loose)
),

offers AS (SELECT no, gateway AS lot, currency, booked_fee AS amount, day FROM loose)

SELECT
    loose.no, loose.gateway, loose.currency, loose.day, booked_fee,
    CASE WHEN regexp_full_match(ref, '\d{4}-\d\d') THEN try_cast(ref || '-01' AS DATE) END
        AS named_month,
    CASE WHEN named_month IS NULL THEN coalesce(payout.payout_id, line.payout_id) END AS payout_id,
    coalesce(named_month, payout.day, payout.last_day, line.day) AS fee_day
FROM loose
LEFT JOIN payout_sums AS payout
    ON payout.gateway = loose.gateway AND payout.currency = loose.currency
    AND payout.payout_id = ref
LEFT JOIN unique_pairs(wants, offers) ON offer_no = loose.no
LEFT JOIN wants AS line ON line.no = want_no
