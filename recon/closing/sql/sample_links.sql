-- Which lines answer each drawn entry? `sample_entries` has one row an entry, and `sample_links`
-- one row an entry and line, or a summary book's total of lines.
CREATE OR REPLACE TABLE sample_entries AS
SELECT
    draw, name AS gateway, entry.* EXCLUDE (gateway, row_id),
    -- A movement is known by the first of its legs.
    (
        SELECT min(row_id) FROM found_entries AS leg
        WHERE leg.transaction_id = entry.transaction_id AND leg.account = entry.account
            AND leg.currency = entry.currency
            AND leg.external_ref IS NOT DISTINCT FROM entry.external_ref
    ) AS ledger_row
FROM drawn
JOIN found_entries AS entry USING (ledger_entry_id)
JOIN gateways ON account = clearing_account;

CREATE OR REPLACE TABLE sample_links AS
WITH own AS (
    SELECT draw, entry.gateway, external_ref, entry.ledger_row, break_id, bucket, ref, rule
    FROM sample_entries AS entry
    LEFT JOIN outcomes AS item ON side = 'ledger' AND row_id = entry.ledger_row
),

nearby AS (FROM line_index SEMI JOIN found_lines USING (row_id)),

ruled AS (
    SELECT
        *, {'day': day, 'gross': own_gross, 'fee': fee, 'currency': own_currency,
            'payout_id': payout_id} AS total
    FROM outcomes LEFT JOIN decided USING (break_id)
    WHERE side = 'gateway'
),

links AS (
    SELECT draw, 1 AS rank, line.row_id, coalesce(outcome, line.bucket) AS verdict, total
    FROM own JOIN ruled AS line USING (ledger_row)
    UNION ALL BY NAME
    SELECT draw, 1 AS rank, pair.row_id, bulk_bucket(pair.residue) AS verdict
    FROM own JOIN bulk_pairs_of(nearby) AS pair USING (ledger_row)
    UNION ALL BY NAME
    SELECT draw, 2 AS rank, line.row_id, line.outcome AS verdict, total
    FROM own JOIN decided USING (break_id) JOIN ruled AS line USING (decision, part)
    UNION ALL BY NAME
    -- One of several entries that are matched together.
    SELECT draw, 3 AS rank, line.row_id, coalesce(outcome, line.bucket) AS verdict, total
    FROM own JOIN ruled AS line USING (gateway, ref, rule)
    WHERE rule NOT IN ('one_sided', 'stale')
    UNION ALL BY NAME
    SELECT draw, 4 AS rank, line.row_id, bucket AS verdict
    FROM own JOIN found_lines AS line USING (gateway, external_ref)
    WHERE bucket = 'matched' AND line.amount > 0
    UNION ALL BY NAME
    SELECT draw, 5 AS rank, coalesce(outcome, bucket) AS verdict
    FROM own LEFT JOIN decided USING (break_id)
)

FROM links QUALIFY rank = min(rank) OVER (PARTITION BY draw);
