-- Which lines give a payout back? One row a line.
SELECT line.row_id, gateway, currency, line.gross, line.day, payout.payout_id
FROM (FROM reported_lines WHERE kind = 'adjustment') AS line
JOIN reported_payouts AS payout USING (gateway, currency)
WHERE payout.payout_id = coalesce(line.original_ref, line.ref)
    AND if(own_gross > 0, -line.gross, line.gross) > abs(coalesce(own_gross, 0)) // 2
