-- Which charges might be over-refunded? A charge and its refunds are a family, whose lines are tied
-- together for the full rules.
INSERT INTO edges
WITH refunded AS (
    SELECT family, feed, coalesce(original_currency, currency) AS paid_in,
        -sum(least(coalesce(original_amount, amount), 0)) AS refunds
    FROM family_lines
    WHERE kind = 'refund' AND family <> 0
    GROUP BY ALL
),

suspects AS (
    SELECT family
    FROM family_lines AS line
    JOIN refunded USING (family, feed)
    WHERE kind = 'charge' AND paid_in = coalesce(original_currency, currency)
        AND last_at <= getvariable('as_of')
    GROUP BY family, feed, paid_in, refunds
    HAVING refunds > sum(coalesce(original_amount, amount))
)

SELECT DISTINCT family, key, 'family' FROM family_lines SEMI JOIN suspects USING (family);
