-- Which lines were charged more than agreed? One row a line.
SELECT
    external_ref, gateway, settlement_line_id, kind, reported_at, currency, amount, charged, agreed,
    excess
FROM audit_lines
ORDER BY reported_at, gateway, settlement_line_id
