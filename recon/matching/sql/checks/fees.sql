-- Which fee groups can be judged yet, and what is the verdict? One row a group whose fees differ.
CREATE TABLE fee_differences AS
WITH dated AS (
    SELECT
        fees.*, payout.ledger_status, if(payout.status = 'mismatch', payout.gap, 0) AS gap, payout.paid_at,
        CASE basis
            WHEN 'payout' THEN payout.day
            WHEN 'month' THEN last_day(try_cast(name || '-01' AS DATE))
            WHEN 'day' THEN try_cast(name AS DATE)
            WHEN 'opening' THEN getvariable('opening_until')
        END AS ends_on
    FROM fee_groups AS fees
    LEFT JOIN gateway_payouts AS payout
        ON basis = 'payout' AND payout.gateway = fees.gateway AND payout.currency = fees.currency
        AND payout.payout_id = name
    WHERE difference <> 0 AND NOT EXISTS (
        FROM explained_gaps WHERE gateway = fees.gateway AND currency = fees.currency AND fee_group = name
    )
)

SELECT
    dated.*,
    ends_on < getvariable('start') AND NOT has_opening AS is_before_start,
    CASE basis
        -- A line that is missing from the payout, or wrong in it, takes its fee with it.
        WHEN 'payout' THEN abs(difference) > abs(gap) AND (
            ledger_status IN ('matched', 'matched_by_hand')
            -- A payout of nothing has no movement to wait for.
            OR (ledger_status = 'fee' AND getvariable('today') > due AND ledger_reach >= due)
        )
        WHEN 'day' THEN ends_on <= least(getvariable('complete_day'), gateway_reach)
        WHEN 'opening' THEN ends_on < getvariable('today') AND ends_on <= least(ledger_reach, gateway_reach)
        WHEN 'month' THEN
            getvariable('today') > due AND ledger_reach >= due AND gateway_reach >= ends_on
            -- Before the first payout, fees that are booked with payouts are not due.
            AND (booked <> 0 OR fees_booked = 'monthly' OR EXISTS (
                FROM payout_sums WHERE gateway = dated.gateway AND currency = dated.currency
            ))
    END IS TRUE AND NOT is_before_start
    -- An extract cannot show that a fee is missing, but it can show one too many.
    AND (difference > 0 OR NOT getvariable('is_extract')) AS is_break,
    name_of([dated.gateway, 'fees', basis, dated.name, currency]) AS break_id
FROM dated
JOIN gateways ON gateway = gateways.name
JOIN feeds USING (gateway)
LEFT JOIN calendar ON calendar.gateway = dated.gateway AND calendar.day = ends_on;

INSERT INTO raised_cases BY NAME
SELECT
    break_id, gateway, name AS external_ref, 'fee_mismatch' AS bucket, currency, difference,
    booked AS ledger_amount, booked - difference AS gateway_amount,
    coalesce(paid_at, midnight_of(ends_on)) AS occurred_at,
    CASE WHEN basis = 'payout' THEN name END AS payout_id, basis AS detail,
    concat_ws(' ', booked, difference) AS state
FROM fee_differences
WHERE is_break;
