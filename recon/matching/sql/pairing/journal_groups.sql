-- Summary books: which day or payout does each journal stand for? One row a movement.
--
-- By day, it is the journal's date, unless its reference is a date. By payout, it is the payout
-- that its reference names; else the only one with its gross within the window; else the only one
-- of its date. Fees alone keep a reference that names a payout or a month.
WITH journals AS (
    SELECT
        movement.*, match_by, fees_booked, earliest, due,
        coalesce(payouts_by_amount.ref, movement.ref) AS stated,
        EXISTS (FROM payout_sums WHERE gateway = movement.gateway AND payout_id = stated)
            AS is_named
    FROM movements AS movement
    JOIN gateways ON gateway = name
    JOIN calendar USING (gateway, day)
    LEFT JOIN payouts_by_amount USING (row_id)
    WHERE match_by <> 'reference' AND NOT is_banked AND NOT EXISTS (
        FROM gateway_lines AS line
        WHERE line.kind IN ('hold', 'conversion') AND line.gateway = movement.gateway
            AND line.ref = movement.ref
    ) AND (transaction_id, gateway) NOT IN (
        -- An exchange that has a conversion line's amount books that, and no trade.
        SELECT (transaction_id, gateway)
        FROM movements SEMI JOIN exchanges USING (transaction_id, gateway)
        SEMI JOIN (FROM gateway_lines WHERE kind = 'conversion') USING (gateway, currency, gross)
    )
),

free_payouts AS MATERIALIZED (
    SELECT
        row_number() OVER () AS no, gateway AS lot, currency, gross AS amount, payout_id,
        arrives_on,
        coalesce(day, last_day) AS day
    FROM payout_sums AS payout
    WHERE lines > 0 AND gateway IN getvariable('summary_gateways') AND NOT EXISTS (
        FROM journals WHERE gateway = payout.gateway AND stated = payout_id AND gross <> 0
    )
),

wants AS (
    SELECT no, gateway AS lot, currency, gross AS amount, earliest AS first_day, due AS last_day
    FROM journals
    WHERE match_by = 'payout' AND NOT is_named AND gross <> 0
),

by_amount AS (
    SELECT want_no AS no, payout_id
    FROM unique_pairs(wants, free_payouts) JOIN free_payouts ON offer_no = no
),

by_date AS (
    SELECT lot AS gateway, currency, day, sole(payout_id) AS payout_id
    FROM (
        SELECT lot, currency, payout_id, unnest([day, arrives_on]) AS day
        FROM free_payouts ANTI JOIN by_amount USING (payout_id)
    )
    GROUP BY ALL
)

SELECT
    no,
    CASE
        WHEN gross = 0
            AND (is_named OR fees_booked = 'monthly' OR regexp_full_match(stated, '\d{4}-\d\d'))
            THEN stated
        WHEN match_by = 'day' AND regexp_full_match(stated, '\d{4}-\d\d-\d\d') THEN stated
        WHEN match_by = 'day' THEN day::VARCHAR
        WHEN is_named THEN stated
        ELSE coalesce(by_amount.payout_id, by_date.payout_id, stated)
    END AS ref
FROM journals
LEFT JOIN by_amount USING (no)
LEFT JOIN by_date USING (gateway, currency, day)
