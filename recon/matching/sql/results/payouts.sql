-- The payouts, with people's decisions laid over them.
SELECT payout.* EXCLUDE (last_day, due) REPLACE (
    CASE WHEN status = 'mismatch' THEN coalesce(own.outcome, status) ELSE status END AS status,
    coalesce(bank.outcome, bank_status) AS bank_status
)
FROM payout_facts AS payout
LEFT JOIN decided AS own ON own.break_id = payout.break_id
LEFT JOIN decided AS bank ON bank.break_id = payout.bank_break_id
