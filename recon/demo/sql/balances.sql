-- What did each gateway hold? One row a gateway and currency at each month's end and on the last
-- day, when one of them may be reported wrongly.
CREATE TABLE balances AS
WITH moves AS (
    SELECT gateway, currency, day AS moved_on, net FROM payout_days
    UNION ALL
    SELECT gateway, currency, paid_on, -paid FROM payouts
)

SELECT
    gateway,
    currency,
    day,
    sum(net)::BIGINT AS amount,
    CASE
        WHEN
            getvariable('wrong_balance')
            AND row_number() OVER (ORDER BY day DESC, gateway, currency) = 1 THEN 2500
        ELSE 0
    END AS error
FROM days JOIN moves ON moved_on <= day
WHERE getvariable('balances') AND day IN (last_day(day), getvariable('last_day'))
GROUP BY gateway, currency, day;
