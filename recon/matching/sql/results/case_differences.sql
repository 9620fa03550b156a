-- Ledger minus gateway, with one row a case and currency. Only a currency mismatch has several.
SELECT break_id, currency, difference FROM cases WHERE bucket <> 'currency_mismatch'
UNION ALL
SELECT break_id, currency, if(side = 'ledger', amount, -amount) FROM amounts_by_currency(outcomes)
