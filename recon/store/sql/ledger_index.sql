-- The part's transactions, in the order of their keys and directions.
SELECT *, enum_code(currency) AS currency_no FROM (FROM part_transactions ORDER BY key, gross < 0)
