-- What are both balances? One row a gateway and currency. A stated opening balance stands in for
-- whatever lies before the start date.
WITH sums AS (
    SELECT
        gateway, currency, sum(ledger) AS ledger, sum(net) AS net,
        sum(ledger) FILTER (day < getvariable('start')) AS ledger_before,
        sum(net) FILTER (day < getvariable('start')) AS net_before
    FROM daily_nets
    GROUP BY ALL
),

-- An export with a running balance says what the gateway held before its first line.
stated AS (
    SELECT
        gateway, currency, min(first_day) AS first_day,
        arg_min(opening, (first_day, last_day)) AS opening
    FROM statements
    WHERE gateway IS NOT NULL AND opening IS NOT NULL
    GROUP BY ALL
)

SELECT
    gateway,
    currency,
    openings.gateway_balance IS NOT NULL AS has_opening,
    coalesce(openings.unbooked_fees, 0) AS unbooked_fees,
    coalesce(openings.ledger_balance - coalesce(ledger_before, 0), 0) AS ledger_brought,
    coalesce(openings.gateway_balance - coalesce(net_before, 0), 0) AS gateway_brought,
    CASE WHEN has_opening THEN gateway_brought ELSE coalesce(stated.opening - (
        SELECT coalesce(sum(net), 0) FROM daily_nets AS daily
        WHERE daily.gateway = stated.gateway AND daily.currency = stated.currency
            AND daily.day < stated.first_day
    ), 0) END AS running_from,
    coalesce(ledger, 0) + ledger_brought AS ledger_balance,
    coalesce(net, 0) + gateway_brought AS gateway_balance
FROM sums
FULL JOIN openings USING (gateway, currency)
LEFT JOIN stated USING (gateway, currency)
