-- What does this part add to or take from each charge? One row a claim, under its reference's key.
SELECT
    key_half(digest) AS key,
    check_half(digest) AS key_check,
    position::UINTEGER AS position,
    currency,
    try_cast(amount AS BIGINT) AS amount
FROM (SELECT *, md5_number(ref) AS digest FROM claims_of(part_rows) WHERE ref IS NOT NULL)
ORDER BY key
