-- Which rows lie more than a window past the day that they came, and still ahead of this run? One
-- row a gateway and side, with the first of them. A row that another of its day undoes is none.
WITH dated AS (
    SELECT
        'ledger' AS side, name AS gateway, row_id, transaction_id AS id, amount, currency,
        occurred_at AS "at", source_file
    FROM ahead_ledger JOIN gateways ON account = clearing_account
    UNION ALL
    SELECT
        'gateway', gateway, row_id, settlement_line_id, amount, currency, reported_at, source_file
    FROM ahead_settlements
),

ahead AS (
    SELECT dated.*, day_of("at") AS day
    FROM dated JOIN part_limits AS limits
        ON part = part_of(row_id) AND limits.gateway = dated.gateway
    WHERE epoch_us("at") > limit_us
    QUALIFY side = 'gateway'
        OR sum(amount) OVER (PARTITION BY side, dated.gateway, currency, day, abs(amount)) <> 0
)

SELECT side, gateway, id, amount, currency, day, source_file, count(*) OVER feed AS rows
FROM ahead
WINDOW feed AS (PARTITION BY side, gateway)
QUALIFY row_number() OVER (feed ORDER BY "at", id, amount) = 1
ORDER BY side, gateway
