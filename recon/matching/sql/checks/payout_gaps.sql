-- What is missing from each payout, or too much? One row a payout and currency.
--
-- With a member list, amount - fee over its lines and its own must be zero. Just after the start
-- date a shortfall is drawn from the opening balance, while that lasts. With no list, the running
-- balance must cover it, and only a shortfall that is new counts. What else left on its day may
-- have left after it.
WITH listed AS (
    SELECT
        payout.*, has_opening, gateway_brought,
        gross - fees + own_gross - own_fee AS shortfall,
        bool_or(lines > 0) OVER feed AS feed_lists,
        day BETWEEN getvariable('start') AND getvariable('opening_until')
            AND has_opening AND shortfall <> 0
            AND sign(shortfall) <> sign(gateway_brought) AS may_draw
    FROM payout_sums AS payout
    JOIN balances USING (gateway, currency)
    WINDOW feed AS (PARTITION BY gateway, currency)
),

drawn AS (
    SELECT
        *,
        gateway_brought + coalesce(sum(shortfall) FILTER (day < getvariable('start')) OVER feed, 0)
            + sum(shortfall) FILTER (may_draw) OVER (feed ORDER BY paid_at, payout_id)
                AS opening_left,
        coalesce(may_draw AND feed_lists AND sign(opening_left) <> sign(shortfall), false)
            AS from_opening
    FROM listed
    WINDOW feed AS (PARTITION BY gateway, currency)
),

overdrawn AS (
    SELECT
        gateway, currency, payout_id,
        least(balance - least(0, min(balance) OVER (
            PARTITION BY gateway, currency ORDER BY day ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
        )), 0) AS shortfall
    FROM (
        SELECT gateway, currency, day, arg_max(payout_id, (paid_at, payout_id)) AS payout_id
        FROM drawn
        WHERE lines = 0 AND NOT from_opening AND day >= getvariable('start')
        GROUP BY ALL
    )
    JOIN (
        SELECT gateway, currency, day, balance - coalesce(later, 0) AS balance
        FROM running_balances
        LEFT JOIN (
            SELECT feed AS gateway, currency, day, sum(credits)::HUGEINT AS later
            FROM line_totals WHERE kind <> 'payout' GROUP BY ALL
        ) USING (gateway, currency, day)
    ) USING (gateway, currency, day)
)

SELECT
    drawn.* EXCLUDE (has_opening, gateway_brought, shortfall, may_draw),
    CASE
        WHEN day IS NULL OR day < getvariable('start') OR from_opening THEN 0
        WHEN lines > 0 THEN drawn.shortfall
        ELSE coalesce(overdrawn.shortfall, 0)
    END AS gap
FROM drawn
LEFT JOIN overdrawn USING (gateway, currency, payout_id)
