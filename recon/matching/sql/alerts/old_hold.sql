-- How much has been held for longer than hold_days? Releases free the oldest holds first.
-- One row a gateway and currency.
SELECT
    gateway, currency, hold_days,
    -sum(gross) FILTER (gross > 0 OR day < getvariable('today') - hold_days)::HUGEINT AS held
FROM outcomes JOIN gateways ON gateway = name
WHERE bucket = 'held'
GROUP BY ALL
HAVING held > 0
ORDER BY ALL
