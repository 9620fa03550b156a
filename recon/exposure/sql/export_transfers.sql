-- Which transfers could be an exposure's? One row a transfer of the token that has an exposed
-- amount, or an exposure's recorded authorization.
SELECT
    "transaction",
    row_number,
    payer,
    pay_to,
    amount_atomic,
    seconds,
    -- A transaction's own id, repeated in this column, says nothing of who authorized it.
    nullif("authorization", "transaction")
FROM export_rows
WHERE token = getvariable('token') AND (
    amount_atomic IN (SELECT unnest(getvariable('amounts')))
    OR "authorization" IN (SELECT unnest(getvariable('recorded')::VARCHAR[]))
)
ORDER BY row_number;
