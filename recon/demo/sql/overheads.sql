-- What else passes through the bank? One row a payment of rent or wages, in scale with sales.
CREATE TABLE overheads AS
WITH takings AS (
    SELECT currency, sum(net) * 30 // len(getvariable('days')) AS monthly
    FROM payout_days
    WHERE currency = getvariable('currencies')[1][1]
    GROUP BY currency
)

SELECT
    day,
    currency,
    CASE dayofmonth(day) WHEN 25 THEN 'payroll' ELSE 'rent' END AS account,
    (10000 + abs(monthly) * CASE account WHEN 'rent' THEN 6 ELSE 40 END // 10000 * 100)::BIGINT
        AS amount
FROM days, takings
WHERE getvariable('bank') AND (dayofmonth(day) IN (1, 25) OR day = getvariable('first_day'));
