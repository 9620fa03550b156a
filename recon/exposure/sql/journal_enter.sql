-- Which transaction does the merchant say paid a reservation? Adds one entry.
INSERT INTO settlement_ids (at_ms, reservation_id, policy_scope, asset_id, operator, settlement_id)
VALUES (:at_ms, :reservation_id, :policy_scope, :asset_id, :operator, :settlement_id);
