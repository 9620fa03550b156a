-- Which breaks must a run report? One row a break, from what was planted and from nothing else.
WITH planted AS (
    SELECT
        fault AS bucket,
        gateway,
        reference('charge', n) AS external_ref,
        CASE fault WHEN 'currency_mismatch' THEN wrong_currency(currency) ELSE currency END
            AS currency,
        CASE
            WHEN fault = 'over_refund' OR booked_at IS NULL THEN -gross
            WHEN fault = 'currency_mismatch' OR reported_at IS NULL THEN booked_gross
            ELSE booked_gross - gross
        END AS difference
    FROM events
    WHERE fault IS NOT NULL
    UNION ALL
    SELECT fault, gateway, payout_id, currency,
        CASE WHEN fault IN ('missing_in_bank', 'returned_payout') THEN paid ELSE error END
    FROM payouts
    WHERE fault IS NOT NULL
    UNION ALL
    SELECT 'fee_mismatch', gateway, strftime(month_end, '%Y-%m'), currency, error
    FROM invoices
    WHERE error <> 0
    UNION ALL
    SELECT 'balance_mismatch', gateway, day::VARCHAR, currency, -error
    FROM balances
    WHERE error <> 0
)

SELECT bucket, gateway_name(gateway), external_ref, currency, difference
FROM planted
ORDER BY ALL
