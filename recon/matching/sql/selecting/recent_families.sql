-- Which charges may have gained or lost a refund since the stored run? One row a reference.
SELECT DISTINCT unnest([ref_hash, coalesce(original_hash, ref_hash)]) AS ref_hash FROM recent_lines
