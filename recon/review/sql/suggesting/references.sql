-- Which items name each other, or nearly? `mentions` has one row a pair in which one's reference
-- stands as whole tokens in the other's reference or text, whatever their amounts.
CREATE OR REPLACE TABLE mentions AS
WITH names AS MATERIALIZED (
    SELECT no, lot, side, currency, ref, len(words) AS size, array_to_string(words, '') AS key,
        is_vague, is_vague OR regexp_full_match(key, '\d{0,5}') AS is_short
    FROM (SELECT *, words_of(left(ref, 100)) AS words FROM pool WHERE length(plain) >= 4)
    WHERE length(key) >= 4 OR NOT regexp_full_match(key, '\d*')
),

sizes AS (
    SELECT lot, 1 - side AS side, list(DISTINCT size) AS sizes
    FROM names
    WHERE size <= 8
    GROUP BY ALL
),

phrases AS (
    SELECT
        no, lot, side, currency, array_to_string(words[start:start + size - 1], '') AS key,
        false AS is_whole
    FROM (
        SELECT
            no, lot, side, currency, words, size, unnest(range(1, len(words) - size + 2)) AS start
        FROM (
            SELECT no, lot, side, currency, words_of(concat_ws(' ', left(ref, 100), text)) AS words,
                unnest(sizes) AS size
            FROM pool JOIN sizes USING (lot, side)
        )
    )
    UNION ALL
    SELECT no, lot, side, currency, key, true FROM names
),

-- A name that very many items share identifies none of them.
hits AS (
    SELECT no, lot, side, currency, key, bool_or(is_whole) AS is_whole
    FROM (SELECT * REPLACE (1 - side AS side) FROM phrases)
    SEMI JOIN names USING (lot, side, currency, key)
    GROUP BY no, lot, side, currency, key
    QUALIFY count(*) OVER (PARTITION BY lot, side, currency, key) <= 20
),

rare_names AS (FROM names QUALIFY count(*) OVER (PARTITION BY lot, side, currency, key) <= 20)

SELECT
    CASE side WHEN 0 THEN name.no ELSE hit.no END AS a,
    CASE side WHEN 0 THEN hit.no ELSE name.no END AS b,
    min(name.no) AS named, bool_or(is_whole) AS is_whole, bool_and(is_short) AS is_short,
    bool_and(is_vague) AS is_vague
FROM rare_names AS name JOIN hits AS hit USING (lot, side, currency, key)
JOIN (SELECT no, ref FROM pool) AS other ON other.no = hit.no
-- An entry and a line that are open under one reference were parted by a person, or by their signs.
WHERE lot = '' OR name.ref IS DISTINCT FROM other.ref
GROUP BY ALL;

-- Damage in one place leaves a reference's start or its end, so its counterpart sorts beside it
-- in one of the two orders. Where a price is rare, the order of time finds the rest.
CREATE OR REPLACE VIEW by_start AS
SELECT no, side, block, shape AS place FROM priced WHERE shape IS NOT NULL;
CREATE OR REPLACE VIEW by_end AS SELECT * REPLACE (reverse(place) AS place) FROM by_start;
CREATE OR REPLACE VIEW by_time AS
SELECT no, side, block, occurred_at AS place FROM priced WHERE shape IS NOT NULL;

-- One row a pair of equal amounts whose references agree. Grade 3 is the same reference, 2 is too
-- close for chance, and 1 is close.
CREATE OR REPLACE TABLE likenesses AS
WITH pairs AS (
    FROM near_pairs(by_start, 2) UNION FROM near_pairs(by_end, 2) UNION FROM near_pairs(by_time, 1)
),

compared AS MATERIALIZED (
    SELECT
        a, b, x.ref AS x_ref, y.ref AS y_ref, x.shape AS x_shape, y.shape AS y_shape,
        x.is_numbered OR y.is_numbered AS is_numbered, x.is_vague OR y.is_vague AS is_vague,
        x.day <= y.due AND y.day <= x.due AS is_timely,
        least(length(x.shape), length(y.shape)) AS size,
        contains(x.shape, y.shape) OR contains(y.shape, x.shape) AS is_inside
    FROM pairs JOIN priced AS x ON x.no = a JOIN priced AS y ON y.no = b
    WHERE size >= 4 AND x.ref <> y.ref AND (is_inside OR jaro_similarity(x.shape, y.shape) >= 0.78)
),

measured AS (
    SELECT
        *,
        CASE WHEN is_inside THEN abs(length(x_shape) - length(y_shape))
            ELSE damerau_levenshtein(x_shape, y_shape) END AS distance,
        -- Whatever its prefix, a series shows in references that differ only in their count.
        regexp_replace(x_ref, '\d{3,}(\D*)$', '\1') = regexp_replace(y_ref, '\d{3,}(\D*)$', '\1')
            OR (
            len(regexp_extract_all(x_ref, '\d+')) <= 3
            AND regexp_replace(x_ref, '\d', '0', 'g') = regexp_replace(y_ref, '\d', '0', 'g')
            AND regexp_matches(x_ref, '\d{3}')
        ) AS is_serial,
        CASE
            WHEN distance = 0 AND NOT is_vague THEN 3
            WHEN NOT (is_numbered OR is_serial OR is_vague) AND size >= 8
                AND (is_inside OR distance <= least(size // 6, 3)) THEN 2
            WHEN distance <= 2 AND is_timely AND regexp_matches(x_ref, '\d{4}')
                AND regexp_extract_all(x_ref, '\d+') = regexp_extract_all(y_ref, '\d+') THEN 2
            WHEN is_timely AND size >= 6 AND (is_inside OR distance <= size // 4) THEN 1
        END AS grade
    FROM compared
),

graded AS (
    SELECT a, b, grade, distance, CASE
        WHEN distance = 0
            THEN format(
                '{} and {} differ only in case, punctuation, or O and I for 0 and 1.', x_ref, y_ref
            )
        WHEN is_inside THEN format('Of {} and {}, one is part of the other.', x_ref, y_ref)
        ELSE format(
            '{} and {} differ by {} character{}.', x_ref, y_ref, distance,
            repeat('s', (distance > 1)::INT)
        )
    END AS reason
    FROM measured
    WHERE grade IS NOT NULL
    UNION ALL
    SELECT a, b, CASE WHEN mentions.is_vague THEN 1 ELSE 3 END, -1, CASE
        WHEN is_whole
            THEN format(
                '{} and {} differ only in case, punctuation or leading zeros.', x.ref, y.ref
            )
        ELSE format(
            '{} stands whole in the other''s reference or text.',
            CASE named WHEN a THEN x.ref ELSE y.ref END
        )
    END
    FROM mentions JOIN pool AS x ON x.no = a JOIN pool AS y ON y.no = b
    WHERE x.amount = y.amount AND (NOT is_short OR (x.day <= y.due AND y.day <= x.due))
)

SELECT
    a, b, max(grade) AS grade, greatest(min(distance), 0) AS distance,
    arg_min(reason, distance) AS reason
FROM graded
GROUP BY a, b;

-- Each step adds its proposals here. One row a set of items, by their `no`.
CREATE OR REPLACE TABLE proposals (
    members INTEGER[], grade INTEGER, is_sure BOOLEAN, ties BIGINT, reason VARCHAR
);
CREATE OR REPLACE VIEW unclaimed AS
FROM pool WHERE no NOT IN (SELECT unnest(members) FROM proposals WHERE grade >= 2);

-- A pair is proposed if neither item has a better one, and is sure if neither has an equal.
INSERT INTO proposals
WITH best AS (
    SELECT
        *, greatest(count(*) OVER (PARTITION BY a, grade), count(*) OVER (PARTITION BY b, grade))
            AS peers
    FROM likenesses
    WHERE grade >= 2
    QUALIFY rank() OVER (PARTITION BY a ORDER BY grade DESC, distance) = 1
        AND rank() OVER (PARTITION BY b ORDER BY grade DESC, distance) = 1
)

SELECT
    [a, b], grade, peers = 1,
    greatest(count(*) OVER (PARTITION BY a), count(*) OVER (PARTITION BY b)) - 1, reason
FROM best;

-- One item and the several that it names, or that name it; or one, for another amount.
INSERT INTO proposals
WITH hubs AS (
    SELECT
        hub.no, hub.lot, hub.amount, list(part.no) AS parts, sum(part.amount) - hub.amount AS gap,
        bool_or(is_short) AS is_short, string_agg(name.ref, ', ' ORDER BY name.ref) AS names,
        min(name.ref) = max(name.ref) AS is_shared, min(name.ref) AS first_name
    FROM (SELECT unnest([a, b]) AS hub_no, unnest([b, a]) AS part_no, named, is_short FROM mentions)
    JOIN unclaimed AS hub ON hub.no = hub_no
    JOIN unclaimed AS part ON part.no = part_no
    JOIN pool AS name ON name.no = named
    GROUP BY hub.no, hub.lot, hub.amount
    HAVING count(*) <= 20
),

several AS (
    FROM hubs WHERE len(parts) > 1 AND (gap = 0 OR (lot = '' AND is_charge(gap, amount + gap)))
)

SELECT list_sort([no] || parts), 2, gap = 0 AND NOT is_short, 0,
    format('They name each other by {}.', CASE WHEN is_shared THEN first_name ELSE names END)
FROM several
UNION
SELECT list_sort([no] || parts), 1, false, 0, format('Both name {}.', names)
FROM hubs
WHERE len(parts) = 1 AND gap <> 0 AND NOT is_short AND sign(amount) = sign(amount + gap)
    AND no NOT IN (SELECT unnest([no] || parts) FROM several);
