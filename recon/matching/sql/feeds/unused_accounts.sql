-- Which gateways have lines although their clearing account never appears in the ledger? If no
-- clearing account does, all of them. One row a gateway, with the accounts that the ledger does
-- use.
WITH unused AS (FROM gateways WHERE clearing_account NOT IN (SELECT account FROM accounts_ever))

SELECT name, clearing_account,
    (SELECT list(DISTINCT account ORDER BY account) FROM accounts_ever) AS accounts
FROM unused
WHERE name IN (SELECT feed FROM line_totals)
    OR (SELECT count(*) FROM unused) = (SELECT count(*) FROM gateways)
ORDER BY name
