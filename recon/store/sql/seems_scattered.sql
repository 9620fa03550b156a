-- Do the file's first rows suggest that transactions' legs lie apart, as in an export by account?
SELECT count(*) > 1
FROM (
    SELECT 1 FROM sampled
    WHERE position < 2000
    GROUP BY transaction_id
    HAVING count(*) = 1 OR count(*) <= max(position) - min(position)
)
