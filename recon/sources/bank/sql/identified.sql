-- What is each bank line called? One row is one row of bank_rows, with its id.
-- Banks omit, repeat and reuse their references, so the id is a digest of the account and the
-- content, and a number that tells identical lines apart. Any file that covers the same day
-- gives the same ids. Books store them: the recipe must never change.
SELECT
    amount,
    currency,
    booked_on,
    digest || '-' || row_number() OVER (PARTITION BY digest ORDER BY source_row) AS bank_line_id,
    reference,
    description,
    account,
    source_row
FROM (
    SELECT
        *,
        left(md5(concat_ws(
            '|', currency, booked_on, amount,
            strlen(coalesce(account, '')), coalesce(account, ''),
            strlen(coalesce(reference, '')), coalesce(reference, ''),
            coalesce(description, '')
        )), 24) AS digest
    FROM bank_rows
)
ORDER BY source_row, bank_line_id
