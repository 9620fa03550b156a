-- What does each side of a currency mismatch hold? One row a case, side and currency.
CREATE MACRO amounts_by_currency(source) AS TABLE
SELECT break_id, side, currency, sum(gross)::BIGINT AS amount
FROM query_table(source)
WHERE rule = 'currencies'
GROUP BY ALL
