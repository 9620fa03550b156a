-- Is each stated line fit to keep? One row a line, with its problem if it has one.
SELECT * EXCLUDE (moved, is_converted) REPLACE (
    TRY_CAST(amount AS BIGINT) AS amount,
    TRY_CAST(fee AS BIGINT) AS fee,
    CASE
        WHEN is_converted AND amount <> 0 AND (original_amount < 0) <> (amount < 0)
            THEN TRY_CAST(-original_amount AS BIGINT)
        WHEN is_converted THEN TRY_CAST(original_amount AS BIGINT)
    END AS original_amount,
    CASE WHEN is_converted THEN original_currency END AS original_currency,
    CASE
        WHEN problem IS NOT NULL THEN problem
        WHEN amount IS NULL THEN 'it has no amount. Fill it in, or remove the row.'
        WHEN greatest(abs(amount), abs(fee), abs(moved), abs(original_amount))
            > 9223372036854775807
            THEN concat('the amount ', amount, ' less its fee ', coalesce(fee, 0),
                ' does not fit in 64 bits of minor units. Check their unit.')
        WHEN moved <> net
            THEN concat('gross ', read_shown(amount, currency), ' less fee ',
                read_shown(coalesce(fee, 0), currency), ' is not the stated net, ',
                read_shown(net, currency), '. Export the file again, or correct the row.')
        WHEN amount > 0 AND kind = 'payout' AND payout_id IS NULL
            THEN concat('a payout of ', read_shown(amount, currency), ' is positive. A payout ',
                'leaves the gateway, so write it negative; one that came back is an adjustment. ',
                'If the gateway drew on the bank, give the row its payout_id.')
        WHEN original_amount <> 0 AND original_currency IS NULL
            THEN concat('original_amount ', original_amount, ' has no original_currency. Add it.')
    END AS problem
)
FROM (
    SELECT
        *,
        amount - coalesce(fee, 0) AS moved,
        original_currency <> currency AND original_amount IS NOT NULL AS is_converted
    FROM stated
)
