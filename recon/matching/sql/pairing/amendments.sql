-- Which adjustments are part of the charge or refund that they name? One row an adjustment.
-- A partial capture is one event in two lines, and so is a payment that failed. The ledger may book
-- each line or their sum, so they are taken together where it has the amount of neither.
WITH unbooked AS (
    SELECT item.*, coalesce(line.original_ref, item.ref) AS family
    FROM listed_items AS item
    JOIN reported_lines AS line USING (row_id)
    WHERE side = 'gateway' AND NOT is_summary AND NOT is_unpairable AND NOT EXISTS (
        FROM listed_items AS movement
        WHERE movement.side = 'ledger' AND movement.gateway = item.gateway
            AND movement.ref = item.ref AND abs(movement.gross) = abs(item.gross)
            AND (movement.gross = item.gross OR item.kind <> 'adjustment')
    )
)

SELECT adjustment.no, min(line.ref) AS amended_ref, min(line.id) AS amended_id
FROM (FROM unbooked WHERE kind = 'adjustment') AS adjustment
JOIN (FROM unbooked WHERE kind IN ('charge', 'refund')) AS line USING (gateway, family, currency)
JOIN gateways ON gateway = name
WHERE sign(adjustment.gross) <> sign(line.gross) AND abs(adjustment.gross) <= abs(line.gross)
    AND adjustment.day BETWEEN line.day AND line.day + max_lag_days
GROUP BY adjustment.no
HAVING count(*) = 1
