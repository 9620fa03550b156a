-- The bulk pairs that are off by rounding. Only a converted line can be, so the join is small.
WITH converted AS (FROM line_index WHERE is_converted)

FROM bulk_pairs_of(converted) WHERE residue <> 0
