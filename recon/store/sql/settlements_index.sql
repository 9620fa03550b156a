-- What does each line do to the gateway's balance? One row a line, under the key of its reference.
-- A plain line can be settled by one equal movement alone. `original_key` is that of the charge
-- behind it, or of a payout's second reference.
WITH lines AS (
    SELECT
        key_half(digest) AS key,
        check_half(digest) AS key_check,
        nullif(key_of(if(kind = 'payout', external_ref, original_ref)), 0) AS original_key,
        position::UINTEGER AS position,
        kind::kind_word AS kind,
        digest IS NOT NULL AND kind NOT IN ('payout', 'fee') AND amount <> 0 AS plain,
        currency::currency_word AS currency,
        amount,
        coalesce(fee, 0) AS fee,
        original_currency::currency_word AS original_currency,
        original_amount,
        payout_id::payout_word AS payout_id,
        day_of(reported_at) AS day,
        reported_at AS last_at
    FROM (SELECT *, md5_number(line_ref(kind, external_ref, payout_id)) AS digest FROM part_rows)
    ORDER BY key, amount < 0
)

SELECT *, enum_code(currency) AS currency_no, enum_code(original_currency) AS original_currency_no
FROM lines
