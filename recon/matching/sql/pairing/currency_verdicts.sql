-- What is left of both sides under one reference can only be in different currencies. One row an
-- item.
SELECT
    no, min(no) OVER reference AS together, 'currency_mismatch' AS bucket, 'currencies' AS rule
FROM comparable ANTI JOIN netted_verdicts USING (no) ANTI JOIN difference_verdicts USING (no)
WHERE direction <> 0
WINDOW reference AS (PARTITION BY gateway, ref, direction)
QUALIFY min(side) OVER reference <> max(side) OVER reference
