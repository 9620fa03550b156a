-- Which items differ by something that is explained, and so are no breaks? One row an item.
FROM outcomes_with_rounding WHERE NOT is_open AND break_id IS NOT NULL
