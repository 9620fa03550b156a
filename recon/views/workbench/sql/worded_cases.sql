-- Each case in words, made once a run. `size` is its difference in major units without a sign, so
-- that one filter serves every currency.
CREATE OR REPLACE MACRO major(amount, currency) AS
    abs(amount::HUGEINT)::DECIMAL(30)
    * [1, 0.1, 0.01, 0.001, 0.0001][getvariable('exponents')[currency] + 1];

CREATE OR REPLACE TABLE worded_cases AS
SELECT
    * EXCLUDE (state),
    major(difference, currency) AS size,
    major(ledger_amount, currency) AS ledger_size,
    major(gateway_amount, gateway_currency) AS gateway_size
FROM case_words JOIN (SELECT break_id, follows FROM cases) USING (break_id);
