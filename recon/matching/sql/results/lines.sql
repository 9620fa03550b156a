-- The lines as of this run, with what became of them. One that has no outcome of its own is summed
-- in a summary book, or is half of a bulk pair.
WITH summed AS (
    SELECT DISTINCT gateway, currency, day, kind, payout_id, bucket, break_id
    FROM outcomes
    WHERE side = 'gateway' AND row_id IS NULL AND is_summary
)

SELECT
    line.* EXCLUDE (position),
    coalesce(outcome, own.bucket, summed.bucket, bulk_bucket(residue)) AS bucket,
    coalesce(own.break_id, summed.break_id, CASE
        WHEN residue <> 0 THEN group_name(line.gateway, 'sums', external_ref, line.currency, amount)
    END) AS break_id
FROM stored_settlements AS line
LEFT JOIN (SELECT row_id, bucket, break_id FROM outcomes WHERE side = 'gateway') AS own
    USING (row_id)
LEFT JOIN (SELECT row_id, residue FROM rounded_pairs) USING (row_id)
LEFT JOIN summed
    ON summed.gateway = line.gateway AND summed.currency = line.currency AND summed.kind = line.kind
    AND summed.day = day_of(reported_at) AND summed.payout_id IS NOT DISTINCT FROM line.payout_id
LEFT JOIN decided ON decided.break_id = coalesce(own.break_id, summed.break_id)
WHERE reported_at <= getvariable('as_of')
