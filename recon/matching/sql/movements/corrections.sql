-- Which transactions correct another that the run sees? One row each.
SELECT transaction_id, corrects, is_adjustment
FROM transactions
WHERE corrects <> transaction_id AND corrects IN (SELECT transaction_id FROM transactions)
