-- What a book with fewer than two breaks has in place of `consequences`.
SELECT NULL::VARCHAR AS break_id, NULL::VARCHAR AS follows, NULL::VARCHAR AS fee_group LIMIT 0
