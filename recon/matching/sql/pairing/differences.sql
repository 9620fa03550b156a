-- Rule 3. Money in and money out are judged apart, so that two errors cannot cancel. A summary
-- journal stands for both, so it is judged on the net, once its day or payout is complete.
CREATE VIEW directed AS
SELECT *, CASE WHEN is_summary THEN 0 ELSE sign(gross) END AS direction
FROM comparable ANTI JOIN verdicts USING (no);

INSERT INTO verdicts
WITH sums AS (
    SELECT
        gateway, ref, currency, direction, min(no) AS together,
        count(*) FILTER (side = 'ledger') > 0
            AND count(*) FILTER (side = 'gateway') > 0 AS has_both,
        sum(CASE WHEN side = 'ledger' THEN gross ELSE -gross END) AS difference,
        sum(gross) FILTER (side = 'gateway') AS line_gross,
        sum(fee) FILTER (side = 'gateway' AND currency = own_currency) AS line_fee,
        bool_or(has_fee_leg) AS has_fee_leg,
        sum(converted) AS converted,
        sum(converted) = sum(lines) AND sum(lines) > 0 AS all_converted,
        bool_or(counts_from IS NULL) OR max(counts_from) FILTER (side = 'gateway') > CASE
            WHEN any_value(match_by) = 'day' THEN getvariable('complete_day')
            ELSE getvariable('today')
        END AS is_growing,
        any_value(fx_tolerance) AS fx_tolerance
    FROM directed
    JOIN gateways ON gateway = name
    GROUP BY gateway, ref, currency, direction
),

judged AS (
    SELECT *, CASE
        WHEN difference = 0 THEN 'matched'
        WHEN NOT has_both OR (direction = 0 AND is_growing) THEN NULL
        ELSE difference_bucket(
            difference, line_gross, if(has_fee_leg, NULL, line_fee), converted, all_converted,
            direction = 0, fx_tolerance
        )
    END AS bucket
    FROM sums
)

SELECT no, together, bucket, CASE WHEN direction = 0 THEN 'summary' ELSE 'sums' END
FROM directed JOIN judged USING (gateway, ref, currency, direction)
WHERE bucket IS NOT NULL;

-- What is left of both sides under one reference can only be in different currencies.
INSERT INTO verdicts
SELECT no, together, 'currency_mismatch', 'currencies'
FROM directed
JOIN (
    SELECT gateway, ref, direction, min(no) AS together
    FROM directed
    WHERE direction <> 0
    GROUP BY ALL
    HAVING min(side) <> max(side)
) USING (gateway, ref, direction);

-- A fee line booked to an account that is not a fee account: the ledger has its gross less its fee.
CREATE TABLE misfiled_fees AS
SELECT movement.no, line.no AS line_no
FROM directed AS movement
JOIN (FROM items WHERE kind = 'fee' AND NOT is_alone AND NOT is_summary) AS line
    USING (gateway, ref, currency)
WHERE movement.side = 'ledger' AND movement.gross = -line.fee AND NOT movement.has_fee_leg
QUALIFY count(*) OVER (PARTITION BY gateway, ref, currency) = 1
    AND NOT EXISTS (FROM items WHERE side = 'ledger' AND gross = 0 AND ref = movement.ref);

DELETE FROM verdicts WHERE no IN (SELECT line_no FROM misfiled_fees);
INSERT INTO verdicts SELECT unnest([no, line_no]), no, 'fee_netted', 'account' FROM misfiled_fees;
