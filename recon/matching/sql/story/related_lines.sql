-- Which lines belong with `asked_refs` and `asked_ids`? One row a line.
FROM found_lines
WHERE coalesce(external_ref, original_ref) IN (FROM asked_refs)
    OR (kind = 'payout' AND payout_id IN (FROM asked_refs))
    OR settlement_line_id IN (FROM asked_ids)
