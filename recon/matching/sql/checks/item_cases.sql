-- Each step adds what needs a person's eye, or soon may. One row a break, or an item in transit.
-- `state` changes whenever the rows under a case do, so that a decision on it can lapse.
CREATE TABLE raised_cases (
    break_id VARCHAR, gateway VARCHAR, external_ref VARCHAR, bucket VARCHAR, currency VARCHAR,
    difference BIGINT, ledger_amount BIGINT, gateway_amount BIGINT, occurred_at TIMESTAMPTZ,
    due DATE, is_break BOOLEAN DEFAULT true, waits_on VARCHAR, transaction_id VARCHAR,
    line_id VARCHAR, payout_id VARCHAR, kind VARCHAR, detail VARCHAR, state VARCHAR
);

CREATE VIEW judged_open AS FROM judged_outcomes WHERE is_open;
INSERT INTO raised_cases BY NAME FROM cases_of(judged_open);
