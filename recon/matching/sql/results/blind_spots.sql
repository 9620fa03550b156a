-- What can these rows not show? One row a gateway and kind of thing.
SELECT gateway, if(status = 'implied', 'implied', 'unlisted') AS spot
FROM payout_facts
WHERE status = 'implied' OR (lines = 0 AND status = 'covered')
UNION
SELECT gateway, 'rounding' FROM bridge_sums WHERE name = 'fx_rounding'
UNION
SELECT gateway, 'dates'
FROM outcomes AS item
WHERE (bucket = 'held' AND NOT is_opening) OR (bucket = 'fee' AND NOT is_summary AND NOT EXISTS (
    FROM outcomes AS other
    WHERE other.gateway = item.gateway AND other.ref = item.ref AND other.side <> item.side
) AND (side = 'gateway' OR fee_day IS NULL)) OR (side = 'ledger' AND bucket = 'fee' AND is_summary)
ORDER BY ALL
