-- In which gateways do fewer lines match than not? One row a gateway.
SELECT gateway, coalesce(sum(lines) FILTER (bucket = 'matched'), 0) AS matched
FROM flows
WHERE gateway NOT IN getvariable('summary_gateways')
    AND gateway NOT IN getvariable('amount_gateways')
GROUP BY gateway
HAVING sum(lines) FILTER (bucket IN ('missing_in_ledger', 'in_transit')) > matched
ORDER BY gateway
