-- Which charges might be over-refunded? A charge and its refunds are a family, whose lines are tied
-- together for the full rules. This test is loose, so that it reads few columns.
INSERT INTO edges
WITH refunded AS (
    SELECT family, -sum(least(coalesce(original_amount, amount), 0)) AS refunds
    FROM family_lines
    WHERE kind = 'refund' AND family <> 0
    GROUP BY ALL
),

suspects AS (
    SELECT family
    FROM family_lines JOIN refunded USING (family)
    WHERE kind = 'charge' AND refunds > coalesce(original_amount, amount)
)

SELECT DISTINCT family, key, 'family' FROM family_lines SEMI JOIN suspects USING (family);
