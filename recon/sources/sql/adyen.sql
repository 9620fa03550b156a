-- What does each row of an Adyen batch mean? One row a row.
-- The gross in the payout's currency is not stated: it is the net plus the fees, and is held
-- against the payment's own gross at the stated rate.
WITH sums AS (
    SELECT
        *,
        coalesce(net_credit, 0) - coalesce(net_debit, 0) AS net_moved,
        coalesce(gross_credit, 0) - coalesce(gross_debit, 0) AS gross,
        CASE
            WHEN coalesce(commission, markup, scheme_fees, interchange) IS NULL
                THEN coalesce(payment_fees, 0)
            ELSE coalesce(commission, 0) + coalesce(markup, 0) + coalesce(scheme_fees, 0)
                + coalesce(interchange, 0)
        END AS fees,
        coalesce(gross_credit, gross_debit) IS NOT NULL AS has_gross,
        concat(merchant_account, '/', batch) AS batch_id
    FROM cells
)

SELECT * REPLACE (
    concat(
        batch_id, '/', source_kind, '/', psp_reference, '/', nullif(modification, psp_reference),
        '/', currency
    ) AS settlement_line_id,
    CASE WHEN kind = 'payout' AND net_moved > 0 THEN 'adjustment' ELSE kind END AS kind,
    CASE
        WHEN has_gross AND original_currency = currency THEN gross
        WHEN has_gross OR coalesce(net_credit, net_debit) IS NOT NULL THEN net_moved + fees
    END AS amount,
    fees AS fee,
    net_moved AS net,
    CASE WHEN has_gross THEN gross END AS original_amount,
    batch_id AS payout_id,
    CASE
        WHEN psp_reference IS NOT NULL THEN psp_reference
        -- A payout that came back names the batch that it paid.
        WHEN net_moved > 0 AND source_kind IN ('MerchantPayout', 'BankInstructionReturned')
            THEN merchant_account || '/'
                || nullif(regexp_extract(modification, '(?i)batch (\d+)', 1), '')
    END AS original_ref,
    CASE WHEN psp_reference IS NULL THEN coalesce(modification_note, modification) END
        AS description,
    CASE WHEN kind = 'payout' THEN nullif(regexp_extract(modification, '\bTX\w+'), '') END
        AS bank_ref,
    -- The printed rate is rounded, so it may be off by one in its last place.
    CASE WHEN has_gross AND original_currency <> currency AND rate IS NOT NULL THEN
        CASE WHEN NOT coalesce(read_agrees_with_rate(
            gross::HUGEINT * rpad('1', 1 + read_decimals(currency), '0')::BIGINT,
            replace(rate, ',', '.'),
            net_moved::HUGEINT + fees,
            rpad('1', 1 + read_decimals(original_currency), '0')::BIGINT
        ), false) THEN concat(
            'gross ', read_shown(gross, original_currency), ' at the rate ', rate, ', less fees ',
            read_shown(fees, currency), ', is not the stated net, ',
            read_shown(net_moved, currency), '. Export the file again, or correct the row.'
        ) END
    END AS problem
)
FROM sums
