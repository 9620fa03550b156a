-- Singles can number millions, so they are stored once and shown in every other shape by a view.
CREATE VIEW single_outcomes AS
SELECT
    *, true AS is_open, currency AS own_currency, gross AS own_gross,
    if(side = 'ledger', fee, 0) AS booked_fee, CASE side WHEN 'gateway' THEN day END AS fee_day,
    false AS fees_by_day, 0 AS residue, (side = 'gateway')::BIGINT AS lines, false AS is_opening,
    false AS is_summary
FROM singles;

-- One row an item that is not half of a plain pair.
CREATE VIEW outcomes AS FROM ruled_outcomes UNION ALL BY NAME FROM single_outcomes;

-- One row a break, or an item in transit.
CREATE VIEW cases AS
WITH sides AS (FROM sides_of(single_outcomes, detail))
FROM raised_cases UNION ALL BY NAME FROM as_cases(sides);
