-- What did taking payments cost? One row a gateway, currency and month, from the gateway's lines:
-- all its fees, against its sales. The rate is in hundredths of a percent, rounded half up.
WITH months AS (
    SELECT
        feed AS gateway, currency, strftime(day, '%Y-%m') AS month,
        coalesce(sum(lines) FILTER (kind = 'charge'), 0)::BIGINT AS payments,
        coalesce(sum(gross) FILTER (kind = 'charge'), 0)::BIGINT AS sales,
        sum(fee)::BIGINT AS fees
    FROM rated_lines
    GROUP BY ALL
)

SELECT
    *,
    CASE WHEN sales > 0 THEN
        (sign(fees) * ((20000 * abs(fees::HUGEINT) + sales) // (2 * sales::HUGEINT)))::BIGINT
    END AS basis_points
FROM months
WHERE sales <> 0 OR fees <> 0
ORDER BY gateway, currency, month
