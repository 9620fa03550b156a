-- One row a transaction that only moves a clearing account from one currency to another.
SELECT transaction_id, gateway
FROM booked_movements
WHERE transaction_id IN (
    SELECT transaction_id FROM booked_movements WHERE gross < 0 AND NOT is_banked
)
GROUP BY ALL
HAVING count(*) = 2 AND min(currency) <> max(currency) AND max(gross) > 0
    AND sole(coalesce(ref, '')) IS NOT NULL AND NOT bool_or(is_banked)
