-- What does this part add to or take from each charge? One row a claim, under its reference's key.
SELECT
    key_of(ref) AS key,
    row_id,
    currency,
    try_cast(amount AS BIGINT) AS amount,
    clears,
    key_of(transaction_id) AS transaction_key,
    nullif(key_of(target), 0) AS target_key
FROM claims_of(part_rows)
WHERE ref IS NOT NULL OR target IS NOT NULL
ORDER BY key
