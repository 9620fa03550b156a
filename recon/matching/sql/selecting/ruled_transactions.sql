-- Which transactions have their movements worked out from their legs? One row each.
--
-- One that is a movement as it stands, and has no other to net with, is spared that. With many
-- items in transit, those are most of a run's work. In an extract, the other leg tells what it is.
SELECT transaction_hash
FROM ruled_movement_index
WHERE getvariable('is_extract') OR ref_hash IN (
    FROM tied_refs
    UNION ALL
    SELECT ref_hash FROM ruled_movement_index GROUP BY ALL HAVING min(gross) < 0 AND max(gross) > 0
)
UNION
FROM compound_transactions
