-- What will the matcher make of an entry that books a match's remainder? One row: a case that only
-- the ledger has, under the entry's own id. The match names it along with the others.
CREATE OR REPLACE TABLE remainder_item AS
SELECT
    item_name(gateway, 'ledger', id, id, currency, false) AS break_id, gateway, id, id AS ref,
    currency, gross, "at", day_of("at") AS day, 'ledger' AS side, 'in_transit' AS bucket,
    'one_sided' AS rule, NULL::DATE AS due, NULL::VARCHAR AS payout_id, NULL::VARCHAR AS kind,
    false AS is_summary, 0 AS lines
FROM remainders;

CREATE OR REPLACE TABLE remainder_cases AS FROM cases_of(remainder_item);
SELECT id, break_id FROM remainder_item;
