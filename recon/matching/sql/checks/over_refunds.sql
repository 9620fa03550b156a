-- Which charges have been refunded, net of failed refunds, by more than they brought in? They are
-- compared in the currency that the customer paid, where rates cannot make a full refund look
-- larger.
INSERT INTO raised_cases BY NAME
WITH families AS (
    SELECT
        line.gateway,
        coalesce(original_ref, line.ref) AS family,
        coalesce(original_currency, line.currency) AS paid_in,
        sum(paid) FILTER (line.kind = 'charge') AS charged,
        -sum(paid) FILTER (
            (line.kind = 'refund' AND (is_unpaired IS NOT TRUE OR paid > 0))
            OR (line.kind = 'adjustment' AND paid > 0)
        ) AS refunded,
        max(line.at) FILTER (line.kind = 'refund') AS last_at,
        arg_max(line.id, (line.at, line.id)) FILTER (line.kind = 'refund') AS line_id
    FROM (
        SELECT *, coalesce(original_amount, gross) AS paid
        FROM lines_by_route(NULL) SEMI JOIN family_keys USING (key)
    ) AS line
    -- A line with no outcome is half of a plain pair.
    LEFT JOIN (
        SELECT row_id, bucket NOT IN ('matched', 'fx_rounding', 'fx_rate') AS is_unpaired
        FROM new_outcomes SEMI JOIN family_keys USING (key)
        WHERE side = 'gateway'
    ) USING (row_id)
    GROUP BY ALL
)

SELECT
    name_of([gateway, 'refunds', family, paid_in]) AS break_id, gateway, family AS external_ref,
    'over_refund' AS bucket, paid_in AS currency, refunded - charged AS difference,
    refunded AS ledger_amount, charged AS gateway_amount, last_at AS occurred_at, line_id,
    concat_ws(' ', refunded, charged) AS state
FROM families
WHERE family IS NOT NULL AND refunded > charged AND day_of(last_at) >= getvariable('start');
