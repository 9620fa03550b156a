-- Which lines belong to a charge that might be over-refunded? One row a reference. A charge and its
-- refunds are a family. This test is loose, so that it reads few columns.
WITH lines AS NOT MATERIALIZED (
    SELECT coalesce(original_hash, ref_hash) AS family, ref_hash, kind, paid FROM live_lines
),

members AS MATERIALIZED (
    FROM lines WHERE family IN (SELECT family FROM lines WHERE kind = 'refund' AND family <> 0)
),

overdrawn AS (
    SELECT family
    FROM members
    GROUP BY family
    HAVING -sum(CASE WHEN kind = 'refund' THEN least(paid, 0) END)
        > min(CASE WHEN kind = 'charge' THEN paid END)
)

SELECT ref_hash FROM members SEMI JOIN overdrawn USING (family)
