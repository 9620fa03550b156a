-- Which of the items that are still alone equal the sum of a few others, or a payout less a charge?
-- Only the nearest in time are tried. With so many sums to choose from, none is ever sure.
CREATE OR REPLACE TABLE alone AS
SELECT *, min(no) OVER (PARTITION BY lot, currency, sign(amount)) AS block, occurred_at AS place
FROM pool
WHERE no NOT IN (SELECT unnest(members) FROM proposals);

CREATE OR REPLACE VIEW alone_at_gateway AS FROM alone WHERE lot <> '';
CREATE OR REPLACE VIEW alone_at_bank AS FROM alone WHERE lot = '';

CREATE OR REPLACE TABLE addends AS
SELECT
    hub.no AS hub, hub.lot, hub.side, abs(hub.amount) AS goal, part.no AS part,
    abs(part.amount) AS amount
FROM (FROM neighbours(alone_at_gateway, 4) UNION ALL FROM neighbours(alone_at_bank, 8)) AS near
JOIN alone AS hub ON hub.no = near.no
JOIN alone AS part ON part.no = near.other
WHERE hub.day <= part.due AND part.day <= hub.due AND (
    hub.lot = '' OR hub.ref IS NULL OR part.ref IS NULL
    OR (
        hub.is_break AND part.is_break AND NOT hub.is_numbered
            AND jaro_similarity(hub.shape, part.shape) >= 0.85
    )
    OR (hub.is_break AND part.is_break AND starts_with(part.shape, hub.shape))
);

INSERT INTO proposals
WITH RECURSIVE sums AS (
    SELECT hub, [part] AS parts, part AS last, goal - amount AS lacking
    FROM addends
    WHERE amount < goal
    UNION ALL
    SELECT hub, parts || [part], part, lacking - amount
    FROM sums JOIN addends USING (hub)
    WHERE part > last AND amount <= lacking AND len(parts) < CASE lot WHEN '' THEN 5 ELSE 3 END
)

SELECT [hub] || parts, 0, false, count(*) OVER (PARTITION BY hub) - 1, NULL
FROM sums
WHERE lacking = 0
QUALIFY row_number() OVER (PARTITION BY hub ORDER BY len(parts), parts) <= 3;

INSERT INTO proposals
SELECT
    [hub, part], 0, false,
    greatest(count(*) OVER (PARTITION BY hub), count(*) OVER (PARTITION BY part)) - 1, NULL
FROM addends
WHERE lot = '' AND side = 0 AND is_charge(goal - amount, goal)
    AND hub NOT IN (SELECT unnest(members) FROM proposals)
    AND part NOT IN (SELECT unnest(members) FROM proposals);
