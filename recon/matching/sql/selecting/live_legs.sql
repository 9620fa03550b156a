-- Which legs stand? One row a leg.
FROM indexed_legs ANTI JOIN replaced_legs USING (row_id)
