-- Short lists of words as enumerations, which sort and write far faster than text.
CREATE OR REPLACE TYPE currency_word AS ENUM (SELECT unnest(getvariable('currencies')));
CREATE OR REPLACE TYPE kind_word AS ENUM (SELECT unnest(getvariable('kinds')));
CREATE OR REPLACE TYPE payout_word AS ENUM (
    SELECT DISTINCT payout_id FROM part_payouts WHERE payout_id IS NOT NULL UNION SELECT ''
);
