-- One row a movement: those worked out from legs, each with its share of a lump fee, and those that
-- the index has whole.
SELECT row_number() OVER () AS no, *
FROM (
    SELECT booked_movements.* EXCLUDE (no, banked, share) REPLACE (
        gross + coalesce(own_fee, 0) AS gross,
        fee + coalesce(own_fee, 0) AS fee,
        has_fee_leg OR own_fee IS NOT NULL AS has_fee_leg
    )
    FROM booked_movements LEFT JOIN (
        SELECT no, sum(own_fee)::BIGINT AS own_fee
        FROM (FROM lump_fees UNION ALL FROM carried_fees)
        GROUP BY no
    ) USING (no)
    UNION ALL BY NAME
    SELECT
        whole_movements.*, transaction_id, name AS gateway, external_ref AS ref, currency,
        0 AS rounding, fee <> 0 AS has_fee_leg, false AS folded, false AS is_banked
    FROM ruled_entries
    JOIN whole_movements USING (row_id)
    JOIN gateways ON account = clearing_account
)
