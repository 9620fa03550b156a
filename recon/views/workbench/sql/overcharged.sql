-- Which lines were charged more than agreed? One row a line.
SELECT
    coalesce(external_ref, settlement_line_id) AS external_ref, gateway,
    day_of(reported_at) AS reported, currency, amount, charged, agreed, excess
FROM audit_lines
ORDER BY reported_at, gateway, settlement_line_id
