-- The lines that were charged more than agreed, and their totals. One row a line, and one a month.
CREATE OR REPLACE VIEW audit_lines AS
SELECT
    gateway, settlement_line_id, external_ref, kind, reported_at, month, payout_id, currency,
    amount,
    charged, agreed::BIGINT AS agreed, (charged - agreed)::BIGINT AS excess
FROM overcharged JOIN overcharged_lines USING (row_id)
ORDER BY reported_at, gateway, settlement_line_id;

CREATE OR REPLACE VIEW audit_months AS
SELECT
    month, gateway, currency, count(*) AS lines, sum(charged)::BIGINT AS charged,
    sum(agreed)::BIGINT AS agreed, sum(excess)::BIGINT AS excess
FROM audit_lines
GROUP BY ALL
ORDER BY month, gateway, currency;
