-- One row a named part of paid out minus received.
SELECT gateway, currency, row, sum(COLUMNS('^(paid_out|received|amount)$'))::BIGINT
FROM bank_bridge_items
GROUP BY ALL
