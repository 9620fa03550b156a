-- The small tables that reports draw on.

-- One row a payout and currency, across ledger, gateway and bank.
CREATE TABLE payout_facts AS
SELECT
    gateway, payout_id, currency, payout.amount::BIGINT AS amount, payout.status, payout.paid_at,
    payout.arrives_on, lines, gross::BIGINT AS gross, fees::BIGINT AS fees, gap::BIGINT AS gap,
    ledger_status, bank.status AS bank_status, bank.received::BIGINT AS received,
    bank.booked_on AS deposited_on, bank.bank_line_id, bank.rule AS bank_rule,
    payout.break_id, bank.break_id AS bank_break_id
FROM gateway_payouts AS payout
LEFT JOIN bank_payouts AS bank USING (gateway, currency, payout_id);

-- How long after the ledger did the gateway report? One row a gateway and number of days.
CREATE TABLE lags AS
SELECT
    flows.gateway, flows.day - booked_on AS days,
    flows.day BETWEEN earliest AND due AS within_window,
    sum(lines)::BIGINT AS lines
FROM flows
JOIN calendar ON calendar.gateway = flows.gateway AND calendar.day = booked_on
WHERE lines > 0 AND NOT is_open
GROUP BY ALL;

-- Rounding residue, booked or not (ledger minus gateway). One row a gateway, currency and day.
CREATE TABLE fx_residue AS
SELECT
    gateway, currency, day, sum(pairs)::BIGINT AS items, sum(pairs * each)::BIGINT AS residue,
    sum(pairs * each * each)::DECIMAL(38) AS squares
FROM (
    SELECT gateway, currency, day, 1 AS pairs, residue::HUGEINT AS each FROM ruled_outcomes
    UNION ALL
    SELECT gateway, currency, booked_on, pairs, residue FROM named_pair_totals
)
WHERE each <> 0
GROUP BY ALL;

-- One row a bucket that is not open: how many lines, their sums, and their volume in and out.
CREATE TABLE settled_sums AS
SELECT
    gateway, own_currency AS currency, bucket, NULL::VARCHAR AS break_id,
    sum(lines)::BIGINT AS lines,
    sum(own_gross)::BIGINT AS gross, sum(fee)::BIGINT AS fees, sum(volume)::UBIGINT AS volume
FROM flows
WHERE lines > 0 AND NOT is_open
GROUP BY ALL;

CREATE TABLE closing_balances AS
SELECT gateway, currency, ledger_balance::BIGINT AS ledger_balance,
    gateway_balance::BIGINT AS gateway_balance
FROM balances;
