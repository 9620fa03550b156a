-- The gateway's side of a simple case. One row a line.
SELECT *, reported_at > getvariable('as_of') AS is_later, count(*) OVER () AS total
FROM near_lines
WHERE external_ref = $reference OR settlement_line_id = $line_id OR original_ref = $refunded
ORDER BY reported_at, settlement_line_id
