-- What does each SB row of a PayPal settlement report mean? One row a row.
-- Gross and fee are unsigned, each with its own CR or DR.
WITH classified AS (
    SELECT
        *,
        CASE
            WHEN source_kind LIKE 'T00%' AND upper(amount_side) = 'CR' THEN 'charge'
            WHEN source_kind LIKE 'T01%' OR source_kind IN ('T1108', 'T1109') THEN 'fee'
            WHEN source_kind LIKE 'T02%' THEN 'conversion'
            WHEN source_kind LIKE 'T04%' AND upper(amount_side) = 'DR' THEN 'payout'
            WHEN source_kind = 'T1107' AND upper(amount_side) = 'DR' THEN 'refund'
            WHEN source_kind IN ('T1106', 'T1201', 'T1202') THEN 'dispute'
            WHEN source_kind IN ('T1105', 'T1110', 'T1111') OR source_kind[:3] IN ('T15', 'T21')
                THEN 'hold'
            ELSE 'adjustment'
        END AS meaning
    FROM cells
)

SELECT * REPLACE (
    concat(paypal_id, '/', source_kind, '/', currency) AS settlement_line_id,
    meaning AS kind,
    CASE upper(amount_side) WHEN 'CR' THEN amount ELSE -amount END AS amount,
    CASE upper(fee_side) WHEN 'CR' THEN -fee ELSE coalesce(fee, 0) END AS fee,
    CASE WHEN meaning = 'payout' THEN paypal_id END AS payout_id,
    CASE WHEN meaning = 'payout' THEN bank_ref END AS bank_ref,
    CASE
        WHEN meaning = 'charge' THEN paypal_id
        WHEN meaning IN ('refund', 'dispute', 'adjustment') THEN parent_id
    END AS original_ref,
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
FROM classified
