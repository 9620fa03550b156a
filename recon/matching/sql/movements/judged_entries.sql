-- Which legs are worked into movements? One row a leg.
FROM ruled_entries SEMI JOIN ruled_leg_index USING (row_id)
WHERE occurred_at <= getvariable('as_of')
