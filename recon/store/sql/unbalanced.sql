-- Which transaction is the first that does not sum to zero in a currency? At most one row.
SELECT
    transaction_id,
    currency,
    sum(amount) AS imbalance,
    arg_min(source_file, row_id) AS source_file,
    arg_min(source_row, row_id) AS source_row,
    count(*) OVER () AS faults
FROM new_rows
GROUP BY transaction_id, currency
HAVING imbalance <> 0
ORDER BY source_file, source_row
LIMIT 1
