-- One row a gateway, currency and named part of ledger balance minus gateway balance.
SELECT gateway, currency, coalesce(outcome, name) AS row, sum(amount)::BIGINT AS amount
FROM bridge_parts LEFT JOIN decided USING (break_id)
GROUP BY ALL
HAVING sum(amount) <> 0 OR count(break_id) > 0
