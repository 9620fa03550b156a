-- Which charges might be over-refunded? A charge and its refunds are a family, whose lines are tied
-- together for that check. This test is loose, so that it reads few columns.
INSERT INTO edges
WITH members AS MATERIALIZED (
    SELECT family, key, kind, coalesce(original_amount, amount) AS paid
    FROM family_lines
    WHERE family IN (SELECT family FROM family_lines WHERE kind = 'refund' AND family <> 0)
),

suspects AS (
    SELECT family
    FROM members
    GROUP BY family
    HAVING -sum(CASE WHEN kind = 'refund' THEN least(paid, 0) END)
        > min(CASE WHEN kind = 'charge' THEN paid END)
)

SELECT DISTINCT family, key, 'family' FROM members SEMI JOIN suspects USING (family);
