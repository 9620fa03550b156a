-- What did rounding each line leave over? One row a line, and a fee line for each payout whose
-- lines would otherwise miss their exact sum.
FROM cells
UNION ALL BY NAME
SELECT
    max(source_row) AS source_row,
    min(settlement_line_id) || '/rounding' AS settlement_line_id,
    'fee' AS kind,
    read_rounded(sum(residue), currency) AS amount,
    0 AS fee,
    currency,
    max(reported_at) AS reported_at,
    payout_id,
    max(arrives_on) AS arrives_on,
    'rounding' AS source_kind,
    'Fractions of a minor unit in the other lines' AS description
FROM cells
GROUP BY payout_id, currency
HAVING read_rounded(sum(residue), currency) <> 0
