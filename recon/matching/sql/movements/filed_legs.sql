-- What part does each leg play, after folding? One row a leg and gateway.
SELECT row_id, transaction_id, owner, gateway, ref, role, account, amount, currency, "at"
FROM filed(folded_legs)
