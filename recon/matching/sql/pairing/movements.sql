-- The ledger's movements, after folding. A correction under a reference of its own, such as a
-- journal number, takes the reference of what it corrects, unless a line has its own.
CREATE TABLE moved_legs AS
SELECT leg.* REPLACE (
    folds.owner AS owner,
    CASE
        WHEN leg.ref IS NULL OR (leg.only_ref IS NOT NULL AND known.ref IS NULL)
            THEN coalesce(folds.main_ref, leg.ref)
        ELSE leg.ref
    END AS ref
)
FROM legs AS leg
JOIN folds USING (transaction_id)
LEFT JOIN (
    SELECT DISTINCT ref
    FROM (SELECT ref FROM gateway_lines UNION ALL SELECT payout_id FROM payout_sums)
    WHERE EXISTS (FROM folds)
) AS known ON known.ref = leg.ref;

CREATE VIEW folded_legs AS FROM legs ANTI JOIN moved_legs USING (row_id) UNION ALL FROM moved_legs;

CREATE TABLE filed_legs AS
SELECT row_id, transaction_id, owner, gateway, ref, role, account, amount, currency, "at"
FROM filed(folded_legs);

-- A summary journal may book a payout and the trade behind it together: those are two movements.
CREATE VIEW worked_movements AS
SELECT
    movement.* REPLACE (
        CASE share WHEN 'payout' THEN -banked WHEN 'trade' THEN gross + banked ELSE gross END
            AS gross,
        CASE share WHEN 'payout' THEN 0 ELSE fee END AS fee
    ),
    banked IS NOT NULL AND share <> 'trade' AS is_banked,
    day_of("at") AS day,
    key_of(ref) AS key
FROM (
    SELECT *, unnest(CASE
        WHEN gateway IN getvariable('summary_gateways') AND banked <> 0
            AND (gateway, currency, gross) NOT IN (
                SELECT (gateway, currency, coalesce(own_gross, fees - gross)) FROM payout_sums
            )
            THEN ['payout', 'trade']
        ELSE ['whole']
    END) AS share
    FROM movements_of(filed_legs)
) AS movement
WHERE share <> 'trade' OR movement.gross + banked <> 0 OR movement.fee <> 0;

CREATE TABLE movements AS
SELECT row_number() OVER () AS no, *
FROM (
    FROM worked_movements
    UNION ALL BY NAME
    SELECT *, 0 AS rounding, fee <> 0 AS has_fee_leg, false AS folded, false AS is_banked
    FROM plain_movements('rules')
);

-- One row a transaction that only moves a clearing account from one currency to another.
CREATE TABLE exchanges AS
SELECT transaction_id, gateway
FROM movements
WHERE transaction_id IN (SELECT transaction_id FROM movements WHERE gross < 0 AND NOT is_banked)
GROUP BY ALL
HAVING count(*) = 2 AND min(currency) <> max(currency) AND max(gross) > 0
    AND sole(coalesce(ref, '')) IS NOT NULL AND NOT bool_or(is_banked);
