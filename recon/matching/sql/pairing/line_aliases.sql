-- Under which reference is each line booked? A payout may be booked under its line's own
-- reference, and a failed payout under that of the payout that it undoes. One row a line that is.
SELECT DISTINCT line.row_id, movement.ref
FROM (FROM gateway_lines WHERE kind IN ('payout', 'adjustment')) AS line
JOIN movements AS movement
    ON movement.gateway = line.gateway AND movement.currency = line.currency
    AND movement.ref = if(line.kind = 'payout', line.external_ref, line.original_ref)
ANTI JOIN movements AS direct ON direct.gateway = line.gateway AND direct.ref = line.ref
WHERE line.kind = 'payout' OR (movement.is_banked AND sign(movement.gross) = sign(line.gross))
