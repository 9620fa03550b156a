-- What does the export say? One row a transfer, as text, numbered from the first after the header.
CREATE TABLE export_rows AS
WITH texts AS (
    SELECT
        row_number() OVER () AS row_number,
        nullif(trim(COLUMNS(['transaction', 'token', 'payer', 'pay_to', 'authorization'])), ''),
        amount_atomic,
        block_time
    FROM (
        SELECT
            "transaction"::VARCHAR AS "transaction",
            token::VARCHAR AS token,
            payer::VARCHAR AS payer,
            pay_to::VARCHAR AS pay_to,
            "authorization"::VARCHAR AS "authorization",
            trim(amount_atomic::VARCHAR) AS amount_atomic,
            trim(block_time::VARCHAR) AS block_time
        FROM export_file
    )
)
SELECT
    row_number,
    if(getvariable('folds_case'), lower("transaction"), "transaction") AS "transaction",
    if(getvariable('folds_case'), lower(token), token) AS token,
    if(getvariable('folds_case'), lower(payer), payer) AS payer,
    if(getvariable('folds_case'), lower(pay_to), pay_to) AS pay_to,
    if(getvariable('folds_case'), lower("authorization"), "authorization") AS "authorization",
    amount_atomic,
    block_time,
    CASE
        WHEN regexp_full_match(block_time, '[0-9]{10}') THEN block_time::BIGINT
        -- A time with no zone could be hours off, and the window is minutes wide.
        WHEN regexp_full_match(
            block_time, '2\d{3}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z| UTC|[+-]\d\d(:?\d\d)?)'
        ) THEN epoch_ms(TRY_CAST(block_time AS TIMESTAMPTZ)) // 1000
    END AS seconds
FROM texts;
