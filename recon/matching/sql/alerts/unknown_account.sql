-- Which gateways name a bank account that no statement is for? One row a gateway.
SELECT name, statement_account,
    (SELECT list(DISTINCT account ORDER BY account) FROM bank_reach) AS accounts
FROM gateways
WHERE statement_account NOT IN (SELECT coalesce(account, '') FROM bank_reach)
ORDER BY name
