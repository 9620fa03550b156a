-- By how much do the two sides' fees differ? One row a group.
--
-- Where fees are booked with payouts that list no lines, a month's last fees are booked in the
-- next. So running totals are compared: the ledger may trail by the fees of the payouts that pay
-- out the month's closing balance. A month's difference is then what it adds to the excess.
WITH running AS (
    SELECT
        gateway, currency, name, last_day((name || '-01')::DATE) AS ends_on,
        sum(difference) OVER (PARTITION BY gateway, currency ORDER BY name) AS total
    FROM fee_readings
    WHERE basis = 'month'
        AND gateway IN (SELECT name FROM gateways WHERE fees_booked = 'payout')
    WINDOW feed AS (PARTITION BY gateway, currency)
    QUALIFY bool_or(with_payouts <> 0) OVER feed AND NOT bool_or(with_charges) OVER feed
),

closing AS (
    SELECT running.*, balance
    FROM running
    ASOF LEFT JOIN running_balances AS held
        ON held.gateway = running.gateway AND held.currency = running.currency
        AND held.day <= ends_on
),

-- The day by which that balance had been paid out and booked, if it has.
drained AS (
    SELECT gateway, currency, name, min(booked_by) AS due
    FROM (
        SELECT gateway, currency, name, booked_by
        FROM closing JOIN payout_windows USING (gateway, currency)
        WHERE day > ends_on
        QUALIFY -sum(own_gross) OVER (PARTITION BY gateway, currency, name ORDER BY day) >= balance
    )
    GROUP BY ALL
),

booked AS (
    SELECT gateway, currency, name, sum(booked_fee) AS fee
    FROM closing
    JOIN drained USING (gateway, currency, name)
    JOIN placed_fees USING (gateway, currency)
    WHERE lump = 'payout' AND fee_day > ends_on AND fee_day <= due
    GROUP BY ALL
),

allowed AS (
    SELECT closing.*, CASE
        WHEN total > 0 OR balance = 0 THEN total
        WHEN booked.fee IS NULL THEN 0
        ELSE least(total + booked.fee, 0)
    END AS excess
    FROM closing LEFT JOIN booked USING (gateway, currency, name)
),

months AS (
    SELECT
        gateway, currency, 'month' AS basis, name,
        excess - lag(excess, 1, 0) OVER (PARTITION BY gateway, currency ORDER BY name) AS added
    FROM allowed
)

SELECT fee_readings.* REPLACE (coalesce(added, difference) AS difference)
FROM fee_readings LEFT JOIN months USING (gateway, currency, basis, name)
