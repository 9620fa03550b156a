-- Which refund of the frame takes more than is left of its charge? At most one row.
WITH refunds AS (
    SELECT *, key_of(ref) AS key
    FROM claims_of(new_entries)
    WHERE amount < 0 AND NOT is_exempt AND ref IS NOT NULL
),

overdrawn AS (
    SELECT key, currency, sum(amount) AS remainder
    FROM charges SEMI JOIN refunds USING (key)
    GROUP BY ALL
    HAVING remainder < 0 AND max(amount) > 0
)

SELECT transaction_id, ref, currency, amount::HUGEINT, remainder
FROM refunds JOIN overdrawn USING (key, currency)
ORDER BY row_id DESC
LIMIT 1
