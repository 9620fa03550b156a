-- What has each side converted? One row a half; those of one conversion share an `event`.
--
-- The gateway's halves belong together by their reference, or else by their time or their day. A
-- sale that the ledger keeps in its original currency is a conversion that the ledger may book or
-- leave. So are conversion lines under the reference of a sale that it has in the currency paid.
WITH lines AS (FROM converting_items WHERE side = 'gateway'),

by_reference AS (
    SELECT *, if(ref IS NULL, NULL, conversion_of(id, gross, currency, (gateway, ref))) AS named
    FROM lines
),

by_time AS (
    SELECT *, coalesce(named, conversion_of(id, gross, currency, (gateway, named, "at"))) AS timed
    FROM by_reference
),

by_day AS (
    SELECT *, coalesce(timed, conversion_of(id, gross, currency, (gateway, timed, day))) AS dated
    FROM by_time
),

strays AS (
    SELECT DISTINCT gateway, currency, day, gross > 0 AS is_in FROM by_day WHERE dated IS NULL
),

trade AS (
    FROM gross_items
    WHERE side = 'gateway' AND kind IN ('charge', 'refund', 'dispute') AND NOT is_summary
)

SELECT
    line.* EXCLUDE (named, timed, dated), 'line ' || coalesce(dated, id) AS event,
    (gateway, ref) IN (SELECT (gateway, ref) FROM trade WHERE ref IS NOT NULL)
        AND ref IS NOT NULL AND dated IS NOT NULL AS is_optional,
    dated IS NULL AND NOT EXISTS (
        FROM strays
        WHERE strays.gateway = line.gateway AND strays.currency <> line.currency
            AND is_in <> (line.gross > 0) AND strays.day BETWEEN line.earliest AND line.due
    ) AS is_alone
FROM by_day AS line
UNION ALL BY NAME
SELECT *, 'entry ' || id AS event, false AS is_optional FROM converting_items WHERE side = 'ledger'
UNION ALL BY NAME
SELECT
    unnest([-no, no]) AS no, 'conversion' AS bucket, side, gateway, id, ref,
    unnest([currency, own_currency]) AS currency, unnest([-gross, own_gross]) AS gross, "at", day,
    earliest, due, is_current, 'line ' || id AS event, true AS is_optional
FROM gross_items
WHERE currency <> own_currency
