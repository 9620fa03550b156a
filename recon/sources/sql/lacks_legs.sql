-- Does any transaction lack a leg? One row.
SELECT EXISTS (SELECT 1 FROM read_rows GROUP BY transaction_id, currency HAVING sum(amount) <> 0)
