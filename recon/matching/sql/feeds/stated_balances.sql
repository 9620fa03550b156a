-- What each gateway said that it held. A figure typed in outranks one from an export. An export
-- may end in the middle of its last day, so its closing balance counts only if no other covers that
-- day.
FROM typed_balances
UNION ALL
SELECT gateway, currency, last_day, max(closing)
FROM (
    FROM statements AS statement
    WHERE gateway IS NOT NULL AND closing IS NOT NULL AND NOT EXISTS (
        FROM statements AS other
        WHERE other.gateway = statement.gateway AND other.currency = statement.currency
            AND statement.last_day BETWEEN other.first_day AND other.last_day
            AND (other.last_day, other.closing)
                IS DISTINCT FROM (statement.last_day, statement.closing)
    )
)
WHERE (gateway, currency, last_day) NOT IN (SELECT (gateway, currency, day) FROM typed_balances)
GROUP BY ALL
