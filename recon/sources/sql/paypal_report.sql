-- What are the id and the amounts of each SB row of a PayPal settlement report? One row a row.
-- Gross and fee are unsigned, each with its own CR or DR.
SELECT * REPLACE (
    concat(paypal_id, '/', source_kind, '/', currency) AS settlement_line_id,
    CASE upper(amount_side) WHEN 'CR' THEN amount ELSE -amount END AS amount,
    CASE upper(fee_side) WHEN 'CR' THEN -fee ELSE coalesce(fee, 0) END AS fee,
    CASE
        WHEN upper(amount_side) NOT IN ('CR', 'DR')
            OR (fee <> 0 AND upper(coalesce(fee_side, '')) NOT IN ('CR', 'DR'))
            THEN concat('gross and fee are marked ''', amount_side, ''' and ''', fee_side,
                ''', not CR or DR. Download the report again.')
        WHEN fee <> 0 AND upper(fee_currency) <> currency
            THEN concat('its fee is in ', fee_currency, ' and its gross in ', currency,
                ', but a line has one currency. Load the activity download for this day instead.')
    END AS problem
)
FROM cells
