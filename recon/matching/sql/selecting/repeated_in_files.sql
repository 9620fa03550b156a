-- Which references did decoding find repeated? One row each. With one file a side there are no more.
SELECT DISTINCT unnest(repeated_ways) >> 1 << 1 AS ref_hash
FROM (FROM checks_of_legs UNION ALL FROM checks_of_lines)
