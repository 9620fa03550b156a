-- What a check gives in a book where it has nothing to do, which spares planning it.
SELECT NULL::VARCHAR AS break_id LIMIT 0
