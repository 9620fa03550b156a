-- The legs, each counted toward the transaction that it folds into. A correction under a reference
-- of its own, such as a journal number, takes that of what it corrects, unless a line has its own.
WITH known AS (SELECT ref FROM reported_lines UNION SELECT payout_id FROM reported_payouts)

FROM legs ANTI JOIN folds USING (transaction_id)
UNION ALL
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
LEFT JOIN known ON known.ref = leg.ref
