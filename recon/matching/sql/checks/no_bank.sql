-- A book with no statements has nothing to say about deposits.
CREATE TABLE bank_payouts (
    gateway VARCHAR, currency VARCHAR, payout_id VARCHAR, amount HUGEINT, received HUGEINT,
    status VARCHAR, booked_on DATE, bank_line_id VARCHAR, rule VARCHAR, break_id VARCHAR
);
CREATE TABLE banked_lines (row_id BIGINT, gateway VARCHAR, payout_id VARCHAR);
