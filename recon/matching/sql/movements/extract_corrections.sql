-- Which movements of an extract correct a payout's fees, either way? One row a movement that names
-- a payout, and is no larger than its fees and far smaller than the payout itself.
SELECT movement.no, -movement.gross AS fee_taken
FROM gross_movements AS movement
JOIN payout_sums AS payout USING (gateway, currency)
WHERE ref = payout_id AND NOT is_banked AND movement.gross <> 0
    AND abs(movement.gross) <= fees AND abs(movement.gross) < abs(own_gross) // 2
