-- Which ruled movements are taken as the index has them? One row each, by its first clearing leg.
SELECT row_id, gross, fee, coalesce(make_timestamptz(earlier_us), last_at) AS "at", day
FROM ruled_movement_index ANTI JOIN ruled_transactions USING (transaction_hash)
