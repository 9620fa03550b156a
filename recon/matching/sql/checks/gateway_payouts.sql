-- One row a payout and currency, with what the gateway's own lines prove about it.
SELECT
    payout.*,
    CASE
        WHEN day IS NULL THEN 'pending'
        WHEN day < getvariable('start') THEN 'before_start'
        WHEN explained_gaps.break_id IS NOT NULL THEN 'open_item'
        WHEN gap <> 0 THEN 'mismatch'
        WHEN implied THEN 'implied'
        WHEN from_opening THEN 'opening'
        WHEN lines = 0 THEN 'covered'
        ELSE 'proven'
    END AS status,
    CASE
        WHEN status = 'mismatch' THEN name_of([gateway, 'payout', payout_id, currency])
        ELSE explained_gaps.break_id
    END AS break_id,
    own.ledger_status,
    coalesce(own.amount, -own_gross) AS amount,
    -- Where its lines and the ledger agree against its own line, what they say that it paid.
    CASE WHEN ledger_status = 'amount_mismatch' AND own.break_id = explained_gaps.break_id
        THEN own.amount + gap
        WHEN ledger_status = 'amount_mismatch' AND implied THEN -entry.gross
    END AS agreed_amount
FROM payout_gaps AS payout
LEFT JOIN explained_gaps USING (gateway, currency, payout_id)
LEFT JOIN (
    -- A payout's line given twice is one payout.
    SELECT
        gateway, own_currency AS currency, payout_id,
        if(count(home_day) > 0, 'matched_by_hand', arg_min(bucket, (bucket <> 'matched', bucket)))
            AS ledger_status,
        min(break_id) AS break_id,
        -sum(own_gross) FILTER (bucket <> 'duplicate_line')::HUGEINT AS amount
    FROM outcomes
    LEFT JOIN by_hand USING (break_id)
    WHERE side = 'gateway' AND kind = 'payout'
    GROUP BY ALL
) AS own USING (gateway, currency, payout_id)
LEFT JOIN (
    SELECT break_id AS own_break, sum(gross)::HUGEINT AS gross
    FROM outcomes WHERE side = 'ledger' AND kind = 'payout' GROUP BY ALL
) AS entry ON own_break = own.break_id
