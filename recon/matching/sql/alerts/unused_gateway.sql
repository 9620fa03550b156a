-- Which gateways have neither a line nor an entry? One row a gateway.
SELECT name, clearing_account
FROM gateways
WHERE name NOT IN getvariable('fed_gateways') AND through IS NULL
    AND clearing_account NOT IN (SELECT account FROM accounts_ever)
ORDER BY name
