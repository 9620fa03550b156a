-- One row a payout and currency, across ledger, gateway and bank.
SELECT
    gateway, payout_id, currency, payout.amount::BIGINT AS amount,
    if(awaited.break_id IS NULL OR implied, payout.status, 'missing') AS status, payout.paid_at,
    payout.arrives_on, lines, gross::BIGINT AS gross, fees::BIGINT AS fees, gap::BIGINT AS gap,
    ledger_status, bank.status AS bank_status, bank.received::BIGINT AS received,
    bank.booked_on AS deposited_on, bank.bank_line_id, bank.rule AS bank_rule,
    coalesce(payout.break_id, awaited.break_id) AS break_id, bank.break_id AS bank_break_id,
    payout.last_day,
    if(payout.day IS NULL, coalesce(awaited.due, calendar.due), calendar.due) AS due
FROM gateway_payouts AS payout
LEFT JOIN bank_payouts AS bank USING (gateway, currency, payout_id)
LEFT JOIN awaited_payouts AS awaited USING (gateway, currency, payout_id)
LEFT JOIN (SELECT gateway AS feed, day, due FROM calendar) AS calendar ON feed = gateway
    AND calendar.day = coalesce(
        greatest(payout.day, payout.arrives_on), payout.last_day + getvariable('payout_days')
    )
