-- By how much do the two sides' fees differ? One row a group.
--
-- Where fees are booked with payouts that list no lines, a month's last fees are booked in the
-- next. So running totals are compared: the ledger may trail by the fees of the next payout, unless
-- the gateway had paid out everything. A month's difference is then what it adds to the excess.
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

booked AS (
    SELECT gateway, currency, fee_day AS day, sum(booked_fee) AS fee
    FROM placed_fees
    WHERE lump = 'payout'
    GROUP BY ALL
),

allowed AS (
    SELECT running.*, CASE
        WHEN total > 0 OR balance = 0 THEN total
        WHEN booked.fee IS NULL THEN 0
        ELSE least(total + booked.fee, 0)
    END AS excess
    FROM running
    ASOF LEFT JOIN booked
        ON booked.gateway = running.gateway AND booked.currency = running.currency
        AND booked.day > ends_on
    ASOF LEFT JOIN running_balances AS held
        ON held.gateway = running.gateway AND held.currency = running.currency
        AND held.day <= ends_on
),

months AS (
    SELECT
        gateway, currency, 'month' AS basis, name,
        excess - lag(excess, 1, 0) OVER (PARTITION BY gateway, currency ORDER BY name) AS added
    FROM allowed
)

SELECT fee_readings.* REPLACE (coalesce(added, difference) AS difference)
FROM fee_readings LEFT JOIN months USING (gateway, currency, basis, name)
