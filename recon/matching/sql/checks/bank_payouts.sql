-- Did each payout reach the bank? One row a payout that has left the gateway.
-- It is judged only over days that a statement covers.
WITH booked AS (
    SELECT
        payout_no AS no,
        sum(line.amount) AS total,
        count(*) FILTER (sign(line.amount) = sign(payout.amount)) AS deposits,
        max(booked_on) FILTER (sign(line.amount) <> sign(payout.amount)) AS returned_on,
        count(*) FILTER (sign(line.amount) <> sign(payout.amount)) AS returns,
        min(booked_on) AS booked_on,
        max(booked_on) AS last_booked_on,
        arg_min(bank_line_id, (booked_on, sign(line.amount) <> sign(payout.amount), bank_line_id))
            AS bank_line_id,
        min(rule) AS rule
    FROM deposits
    JOIN bank_lines AS line ON line.no = bank_no
    JOIN expected_deposits AS payout ON payout.no = payout_no
    GROUP BY ALL
),

coverage AS (
    SELECT payout.no, min(bank_reach.first_day) AS first_day, max(bank_reach.last_day) AS last_day
    FROM expected_deposits AS payout
    JOIN bank_reach
        ON bank_reach.currency = payout.currency AND coalesce(lot = bank_reach.account, lot IS NULL)
    GROUP BY ALL
),

judged AS (
    SELECT
        payout.*, booked_on, last_booked_on, bank_line_id, returned_on, rule,
        coalesce(total, 0) AS received,
        coverage.last_day >= payout.last_day AND NOT EXISTS (
            FROM statement_gaps AS gap
            WHERE gap.currency = payout.currency AND coalesce(lot = gap.account, lot IS NULL)
                AND gap.first_day <= payout.last_day AND gap.last_day >= payout.first_day
        ) AS is_reached,
        getvariable('today') > payout.last_day AS is_late,
        coalesce(arrives_on >= coverage.first_day, false) AS is_covered,
        coverage.last_day >= return_due AND getvariable('today') > return_due AND NOT EXISTS (
            FROM bank_lines AS line
            WHERE line.currency = payout.currency AND line.amount = -payout.amount
                AND coalesce(lot = line.account, lot IS NULL)
                AND line.booked_on BETWEEN payout.first_day AND return_due
        ) AS is_kept,
        deposits, returns
    FROM expected_deposits AS payout
    LEFT JOIN booked USING (no)
    LEFT JOIN coverage USING (no)
)

SELECT
    *,
    CASE
        WHEN return_due IS NOT NULL AND sign(received) <> sign(amount)
            AND (received = 0 OR NOT is_covered) THEN 'failed'
        WHEN is_kept OR (return_due IS NOT NULL AND returns > 0) THEN 'bank_mismatch'
        WHEN received = amount THEN 'deposited'
        -- The bank agrees with the ledger and the lines, so only the payout's own line is wrong.
        WHEN received = agreed_amount AND returns = 0 THEN 'open_item'
        WHEN arrives_on < getvariable('start') THEN 'no_statement'
        WHEN returns > 0 THEN 'returned_payout'
        WHEN deposits > 0 THEN 'bank_mismatch'
        WHEN NOT is_covered THEN 'no_statement'
        WHEN is_late AND is_reached THEN 'missing_in_bank'
        ELSE 'deposit_in_transit'
    END AS status,
    CASE WHEN status NOT IN ('failed', 'deposited', 'open_item', 'no_statement')
        THEN name_of([gateway, 'bank', payout_id, currency])
    END AS break_id
FROM judged
