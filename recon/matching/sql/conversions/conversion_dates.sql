-- Which halves stand for a conversion that only its amounts have paired? One row a side of each.
WITH paired AS (
    SELECT
        arg_min(line.no, (line.currency, line.id)) AS together,
        arg_min(entry.no, (line.currency, line.id)) AS entry_no
    FROM conversion_pairs
    JOIN conversion_halves AS entry ON entry.no = ledger_no
    JOIN conversion_halves AS line ON line.no = line_no
    WHERE NOT line.is_optional
    GROUP BY entry.gateway, entry.event
    HAVING bool_and(entry.bucket = 'conversion')
)

SELECT unnest([entry_no, together]) AS no, together FROM paired
