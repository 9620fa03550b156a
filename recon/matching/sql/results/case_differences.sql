-- Ledger minus gateway, with one row a case and currency. Only a currency mismatch or a conversion
-- has several.
SELECT break_id, currency, difference
FROM cases
WHERE bucket <> 'currency_mismatch' AND break_id NOT IN (SELECT break_id FROM unexplained)
UNION ALL
SELECT break_id, currency, if(side = 'ledger', amount, -amount) FROM amounts_by_currency(outcomes)
UNION ALL
SELECT break_id, currency, sum(if(side = 'ledger', gross, -gross))::BIGINT
FROM unexplained
GROUP BY ALL
