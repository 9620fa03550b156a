-- Which references did decoding find twice? One row each. With one file a side, that is all.
SELECT DISTINCT unnest(repeated_ways) >> 1 << 1 AS ref_hash
FROM (FROM checks_of_legs UNION ALL FROM checks_of_lines)
