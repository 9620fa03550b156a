-- Which payouts has the bank not received as they were paid? One row a case.
SELECT
    break_id, gateway, payout_id AS external_ref, status AS bucket, currency,
    if(return_due IS NULL, amount, 0) - received AS difference,
    CASE WHEN return_due IS NOT NULL THEN 'failed' END AS detail,
    amount AS gateway_amount, received AS ledger_amount,
    coalesce(midnight_of(returned_on), paid_at) AS occurred_at, last_day AS due,
    CASE WHEN status = 'deposit_in_transit' AND is_late THEN 'bank' END AS waits_on,
    bank_line_id AS line_id, payout_id, 'payout' AS kind, concat_ws(' ', amount, received) AS state
FROM bank_payouts
WHERE break_id IS NOT NULL
UNION ALL BY NAME
SELECT
    name_of([gateway, 'bank dates', payout_id, currency]) AS break_id, gateway,
    payout_id AS external_ref, 'misdated' AS bucket, currency, 0 AS difference,
    concat(last_booked_on, '/', arrives_on) AS detail,
    amount AS gateway_amount, amount AS ledger_amount,
    paid_at AS occurred_at, last_day AS due, bank_line_id AS line_id, payout_id, 'deposit' AS kind,
    concat_ws(' ', amount, detail) AS state
FROM bank_payouts JOIN gateways ON gateway = name
WHERE bank_payouts.break_id IS NULL AND arrives_on >= getvariable('start')
    AND last_booked_on > greatest(arrives_on + max_lag_days, last_day, return_due + 7)
