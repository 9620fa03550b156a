-- What is about to be sent to the store, by whom, and on what evidence? Adds one intent.
INSERT INTO intents (
    at_ms, store, reservation_id, policy_scope, asset_id, amount_atomic, created_at_ms,
    outcome, operator, reason, override, verdict, evidence
) VALUES (
    :at_ms, :store, :reservation_id, :policy_scope, :asset_id, :amount_atomic, :created_at_ms,
    :outcome, :operator, :reason, :override, :verdict, :evidence
);
