-- Each proposal as a person reads it. One row a suggestion.
CREATE OR REPLACE TABLE suggested AS
WITH members AS (
    SELECT *, count(*) FILTER (is_sure) OVER (PARTITION BY no) AS sure_ones
    FROM (SELECT rowid AS proposal, * EXCLUDE (members), unnest(members) AS no FROM proposals)
    JOIN pool USING (no)
),

gathered AS (
    SELECT
        any_value(grade) AS grade, any_value(ties) AS ties, any_value(reason) AS reason,
        bool_and(is_sure AND sure_ones = 1) AS confident,
        list_sort(list({'side': side, 'break_id': break_id, 'ref': ref})) AS items,
        min(gateway) AS gateway, any_value(currency) AS currency, any_value(lot) = '' AS is_bank,
        bool_or(bucket = 'bank_mismatch') AS has_surplus,
        sum(amount) FILTER (side = 0)::BIGINT AS amount,
        sum(CASE side WHEN 0 THEN members.amount ELSE -members.amount END)::BIGINT AS difference,
        max(day) - min(day) AS days
    FROM members
    GROUP BY proposal
    UNION ALL BY NAME
    -- The matcher has tied this deposit to its payout already, so only the charge is left.
    SELECT
        1 AS grade, 0 AS ties, 'The deposit names the payout.' AS reason, false AS confident,
        [{'side': 0, 'break_id': break_id, 'ref': external_ref}] AS items, gateway, currency,
        true AS is_bank, false AS has_surplus, gateway_amount AS amount, difference
    FROM open_cases
    WHERE bucket = 'bank_mismatch' AND is_charge(difference, gateway_amount)
)

SELECT
    list_transform(items, lambda item: item.break_id) AS break_ids,
    'sug_' || left(md5(array_to_string(break_ids, ' ')), 16) AS suggestion_id,
    CASE
        WHEN is_bank AND (len(items) > 2 OR has_surplus) THEN 'joined_deposit'
        WHEN is_bank AND difference > 0 THEN 'short_deposit'
        WHEN len(items) > 2 THEN 'one_to_many'
        ELSE 'one_to_one'
    END AS kind,
    confident, ties, list_transform(items, lambda item: item.ref) AS "references", gateway,
    currency,
    amount, difference, grade, days,
    list_filter([
        reason,
        CASE
            WHEN is_bank AND difference > 0 THEN format(
                'The bank received {} less than {}, as if it took a charge.',
                money(difference, currency), money(amount, currency))
            WHEN difference <> 0
                THEN format('The amounts differ by {}.', money(abs(difference), currency))
            WHEN has_surplus
                THEN format(
                    'Another payout''s deposit brought {} too much.', money(amount, currency)
                )
            WHEN len(items) > 2
                THEN format(
                    '{} of them add up to the other, {}.', len(items) - 1, money(amount, currency)
                )
            ELSE format('Both are {}.', money(amount, currency))
        END,
        CASE WHEN days = 0 THEN 'They are of the same day.'
            ELSE format('They lie {} day{} apart.', days, repeat('s', (days > 1)::INT)) END,
        CASE WHEN ties > 0 THEN format('A tie: {:,} more would fit as well.', ties) END
    ], lambda sentence: sentence IS NOT NULL) AS reasons
FROM gathered
QUALIFY row_number() OVER (PARTITION BY suggestion_id ORDER BY grade DESC, reason) = 1;

CREATE OR REPLACE TABLE suggestion_members AS
SELECT suggestion_id, unnest(break_ids) AS break_id FROM suggested;

-- The cases that were settled when these were worked out. If one reopens, they are worked out
-- again.
CREATE OR REPLACE TABLE left_out AS SELECT break_id FROM decided WHERE outcome <> 'adjusted';
