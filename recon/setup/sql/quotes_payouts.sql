-- Does a payout's entry have its id inside a text, and not as its reference? One row.
SELECT count(*) > 0
FROM legs
WHERE abs(amount) IN (SELECT abs(amount) FROM traces WHERE kind = 'payout')
    AND read_quoted(external_ref, memo) IS DISTINCT FROM external_ref
    AND read_quoted(external_ref, memo) IN (SELECT payout_id FROM payouts)
