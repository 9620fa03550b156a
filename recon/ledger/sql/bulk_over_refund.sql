-- Which refund of the frame takes more than is left of its charge? At most one row.
WITH refunds AS (
    SELECT *, key_half(md5_number(ref)) AS key, check_half(md5_number(ref)) AS key_check
    FROM claims_of(new_entries)
    WHERE amount < 0 AND NOT is_exempt AND ref IS NOT NULL
),

charges AS (
    SELECT key, key_check, currency, sum(amount) AS remainder
    FROM claims SEMI JOIN refunds USING (key)
    GROUP BY ALL
    HAVING remainder < 0 AND max(amount) > 0
)

SELECT transaction_id, ref, currency, amount::HUGEINT, remainder
FROM refunds JOIN charges USING (key, key_check, currency)
ORDER BY position DESC
LIMIT 1
