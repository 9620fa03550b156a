-- Which charges have been refunded, net of failed refunds, by more than they brought in? They are
-- compared in the currency that the customer paid, where rates cannot make a full refund look
-- larger.
WITH families AS (
    SELECT
        line.gateway,
        coalesce(original_ref, line.ref) AS family,
        coalesce(original_currency, line.currency) AS paid_in,
        sum(paid) FILTER (line.kind = 'charge') AS charged,
        -sum(paid) FILTER (
            (line.kind = 'refund' AND (agrees OR paid > 0))
            OR (line.kind = 'adjustment' AND paid > 0)
        ) AS refunded,
        max(line.at) FILTER (line.kind = 'refund') AS last_at,
        arg_max(line.id, (line.at, line.id)) FILTER (line.kind = 'refund') AS line_id
    FROM (SELECT *, coalesce(original_amount, gross) AS paid FROM reported_lines) AS line
    LEFT JOIN outcomes USING (row_id)
    LEFT JOIN known_buckets USING (bucket)
    GROUP BY ALL
)

SELECT
    name_of([gateway, 'refunds', family, paid_in]) AS break_id, gateway, family AS external_ref,
    'over_refund' AS bucket, paid_in AS currency, refunded - charged AS difference,
    refunded AS ledger_amount, charged AS gateway_amount, last_at AS occurred_at, line_id,
    concat_ws(' ', refunded, charged) AS state
FROM families
WHERE family IS NOT NULL AND refunded > charged AND day_of(last_at) >= getvariable('start')
