-- What does each Stripe balance transaction mean? One row a transaction.
SELECT * EXCLUDE (meaning) REPLACE (
    meaning AS kind,
    coalesce(arrives_on, CASE WHEN meaning = 'payout' THEN available_on END) AS arrives_on,
    CASE WHEN meaning = 'payout' THEN coalesce(source_id, payout_id) ELSE payout_id END
        AS payout_id,
    CASE
        WHEN charge_id IS NOT NULL THEN charge_id
        WHEN meaning = 'charge' OR prefix(source_id, 'ch_') OR prefix(source_id, 'py_')
            THEN source_id
        -- A payout that came back.
        WHEN meaning = 'adjustment' AND prefix(source_id, 'po_') THEN source_id
    END AS original_ref,
    coalesce(nullif(captured, 0), original_amount) AS original_amount,
    CASE WHEN rate IS NOT NULL AND original_currency IS NULL AND meaning IN ('charge', 'refund')
        THEN concat(
            'it was converted at the rate ', rate,
            ', from a currency that the file does not name. ',
            'Fetch it again with expand[]=data.source; or, if the ledger books it in ', currency,
            ', set ignore = ["exchange_rate"] in the gateway''s table.'
        )
    END AS problem
)
FROM (
    SELECT
        *,
        CASE
            WHEN kind <> 'adjustment' THEN kind
            -- The history has types only: there a dispute is an adjustment,
            -- and an old payout a transfer.
            WHEN prefix(source_id, 'dp_') OR prefix(source_id, 'du_') THEN 'dispute'
            WHEN source_kind = 'transfer' AND source_id = payout_id AND amount < 0 THEN 'payout'
            ELSE kind
        END AS meaning
    FROM cells
)
