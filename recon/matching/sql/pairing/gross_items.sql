-- The items of an extract, which cannot show a fee that was booked with its payment.
--
-- A book is net if more of the gateway's fees are on references whose entries come to exactly the
-- lines' net than to their gross. There such an entry includes its fee, and any other is held
-- against the lines' net. In a gross book nothing changes.
WITH sums AS MATERIALIZED (
    SELECT
        gateway, ref, currency,
        sum(if(side = 'ledger', gross - fee, -gross)) AS difference,
        sum(fee) FILTER (side = 'gateway' AND currency = own_currency) AS line_fee
    FROM items
    WHERE NOT is_unpairable AND kind IS DISTINCT FROM 'payout'
    GROUP BY ALL
    HAVING bool_or(side = 'ledger' AND gross <> 0)
),

net_books AS (
    SELECT gateway
    FROM (
        SELECT
            gateway, currency,
            CASE difference WHEN -line_fee THEN line_fee WHEN 0 THEN -line_fee END AS evidence
        FROM sums
        UNION ALL
        SELECT gateway, currency, fee - line_fee FROM bulk_totals
    )
    GROUP BY gateway
    HAVING sum(evidence) > 0
),

left_over AS MATERIALIZED (
    SELECT
        no, side, fee, currency = own_currency AS is_own,
        arg_max(no, (abs(gross), id)) FILTER (side = 'ledger') OVER whole AS movement_no,
        sum(if(side = 'ledger', gross, -gross)) OVER whole AS difference,
        sum(fee) FILTER (side = 'ledger') OVER whole AS booked_fee,
        sum(fee) FILTER (side = 'gateway' AND currency = own_currency) OVER whole AS line_fee
    FROM items SEMI JOIN net_books USING (gateway)
    WHERE NOT is_unpairable AND (is_summary OR no NOT IN (SELECT no FROM paired_verdicts))
        AND (side = 'gateway' OR gross <> 0)
    WINDOW whole AS (PARTITION BY gateway, ref, currency, if(is_summary, 0, way))
),

-- Each side's balance moves by gross less fee, so what is added to both changes neither.
shifts AS (
    SELECT no, if(side = 'ledger', line_fee, -fee)::BIGINT AS shift
    FROM left_over
    WHERE movement_no IS NOT NULL AND difference <> 0 AND booked_fee = 0
        AND if(difference = -line_fee, no = movement_no, side = 'gateway' AND is_own)
)

SELECT items.* REPLACE (
    gross + coalesce(shift, 0) AS gross,
    own_gross + coalesce(shift, 0) AS own_gross,
    fee + coalesce(shift, 0) AS fee,
    has_fee_leg OR shift IS NOT NULL AS has_fee_leg
)
FROM items LEFT JOIN shifts USING (no)
