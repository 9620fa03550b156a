-- Which settlement ids were entered? One row an entry, oldest first, so the last one stands.
SELECT reservation_id, policy_scope, asset_id, settlement_id, operator, at_ms
FROM settlement_ids
ORDER BY number;
