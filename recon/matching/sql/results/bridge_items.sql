-- What is each row of the bridge made of? One row an item, as ledger minus gateway. `due` is the
-- day by which it must clear. An item that is final has none.
WITH of_cases AS (
    SELECT
        part.gateway, part.currency, coalesce(outcome, name) AS row, break_id, external_ref,
        day_of(occurred_at) AS day, sum(amount) AS amount,
        -- A check of sums has no window: it is a break from the day that it is about.
        CASE WHEN outcome IS NULL THEN coalesce(due, if(is_break, day, NULL)) END AS due
    FROM bridge_parts AS part
    JOIN cases USING (break_id)
    LEFT JOIN decided USING (break_id)
    GROUP BY part.gateway, part.currency, outcome, name, break_id, external_ref, occurred_at,
        cases.due, is_break
),

-- Rounding, holds, conversions and what lies before the start date, less what is a break of these.
of_rows AS (
    SELECT
        gateway, currency, row, side, id, min(ref) AS external_ref, min(day) AS day,
        sum(if(side = 'ledger', gross, -gross)) AS amount, min(due) AS due
    FROM (
        SELECT
            gateway, currency, bucket AS row, side, id, ref, day, gross,
            CASE
                WHEN bucket = 'held' AND gross < 0 THEN day + hold_days
                WHEN bucket IN ('held', 'conversion') AND due >= getvariable('today') THEN due
            END AS due
        FROM outcomes_with_rounding JOIN gateways ON gateway = name
        JOIN known_buckets AS known USING (bucket)
        WHERE NOT known.is_open AND NOT cancels
        UNION ALL
        SELECT
            gateway, unnest([currency, own_currency]), 'conversion', side, id, ref, day,
            unnest([-gross, own_gross]), NULL
        FROM outcomes
        WHERE currency <> own_currency
        UNION ALL
        SELECT gateway, currency, taken_from, side, id, ref, day_of("at"), -gross, NULL
        FROM unexplained
    )
    GROUP BY gateway, currency, row, side, id, if(id IS NULL, (ref, day), NULL)
),

of_fees AS (
    SELECT
        part.gateway, part.currency, part.name AS row, about AS external_ref, part.amount,
        coalesce(
            day_of(paid_at), payout.last_day, try_cast(about AS DATE),
            last_day(try_cast(about || '-01' AS DATE)), getvariable('start') - 1
        ) AS day
    FROM bridge_parts AS part
    LEFT JOIN payout_facts AS payout
        ON payout.gateway = part.gateway AND payout.currency = part.currency AND payout_id = about
    WHERE name = 'fees_not_booked'
),

items AS (
    FROM of_rows WHERE amount <> 0
    UNION ALL BY NAME
    SELECT fees.*, CASE
        WHEN payout_id IS NOT NULL THEN payout.due
        WHEN fees_booked = 'monthly' AND calendar.due IS NOT NULL THEN calendar.due
        ELSE fees.day + getvariable('payout_days')::INTEGER
    END AS due
    FROM of_fees AS fees
    JOIN gateways ON fees.gateway = name
    LEFT JOIN calendar USING (gateway, day)
    LEFT JOIN payout_facts AS payout ON payout.gateway = fees.gateway
        AND payout.currency = fees.currency AND payout_id = external_ref
    WHERE fees.amount <> 0
    UNION ALL BY NAME
    -- The rest of what was brought forward has no rows: balances that the settings state, and fees.
    SELECT
        gateway, currency, 'before_start' AS row, 'opening' AS external_ref,
        getvariable('start') - 1 AS day, sum(amount) AS amount
    FROM (
        SELECT gateway, currency, amount FROM bridge_parts WHERE name = 'before_start'
        UNION ALL
        SELECT gateway, currency, -amount FROM of_rows WHERE row = 'before_start'
    )
    GROUP BY gateway, currency
    HAVING sum(amount) <> 0
    UNION ALL BY NAME
    FROM of_cases
)

SELECT gateway, currency, row, external_ref, side, id, break_id, day, due, amount::BIGINT AS amount
FROM items
SEMI JOIN bridge USING (gateway, currency, row)
