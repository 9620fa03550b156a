-- The pairs that the run only summed, listed again. One row a pair.
FROM bulk_pairs_of(line_index)
