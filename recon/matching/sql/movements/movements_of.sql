-- What does one transaction do to a gateway's clearing account under one reference? One row a
-- movement. Without a clearing leg there is none.
CREATE MACRO movements_of(filed_legs) AS TABLE
SELECT
    owner AS transaction_id,
    gateway,
    ref,
    currency,
    "at",
    coalesce(
        min(CASE WHEN role = 'clearing' AND leg.transaction_id = owner THEN row_id END),
        min(CASE WHEN role = 'clearing' AND leg.transaction_id <> owner
            THEN {'id': leg.transaction_id, 'row_id': row_id} END).row_id
    ) AS row_id,
    sum(CASE WHEN role IN ('clearing', 'fee') THEN amount ELSE 0 END)::BIGINT AS gross,
    sum(CASE WHEN role = 'fee' THEN amount ELSE 0 END)::BIGINT AS fee,
    sum(CASE WHEN role = 'bank' THEN amount END)::BIGINT AS banked,
    sum(CASE WHEN role = 'rounding' THEN amount ELSE 0 END)::BIGINT AS rounding,
    fee <> 0 AS has_fee_leg,
    bool_or(leg.transaction_id <> owner) AS folded
FROM query_table(filed_legs) AS leg
GROUP BY owner, gateway, ref, currency, "at"
HAVING bool_or(role = 'clearing')
