-- The adjustments that were asked for, as a program reads them. One row an adjustment, with its
-- legs.
SELECT
    adjustment_id, break_id, bucket, gateway, status, day_of(occurred_at) AS date, corrects,
    list({
        'account': account, 'amount': amount, 'currency': currency, 'external_ref': external_ref
    } ORDER BY ledger_entry_id) AS legs
FROM chosen_adjustments
GROUP BY ALL
ORDER BY date, adjustment_id
