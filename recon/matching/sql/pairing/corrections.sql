-- Which corrections fold, and into which transaction? One row a correction that does.
CREATE TABLE folds AS
WITH RECURSIVE
corrections AS (
    SELECT transaction_id, corrects
    FROM transactions
    WHERE corrects <> transaction_id AND corrects IN (SELECT transaction_id FROM transactions)
),

nearby_legs AS (
    FROM legs
    WHERE transaction_id IN (
        SELECT transaction_id FROM legs WHERE ref IN (
            SELECT ref FROM legs
            WHERE transaction_id IN (SELECT unnest([transaction_id, corrects]) FROM corrections)
        )
    )
),

nearby_filed AS (FROM filed(nearby_legs)),

-- Each amount that a line could be booked at, under each reference that it could be booked by.
offered AS (
    SELECT gateway, ref, currency, gross, count(*) AS lines
    FROM (
        SELECT gateway, ref, currency, gross FROM gateway_lines
        UNION ALL
        SELECT gateway, ref, original_currency, original_amount
        FROM gateway_lines WHERE original_currency <> currency
        UNION ALL
        SELECT gateway, original_ref, currency, gross
        FROM gateway_lines WHERE kind = 'adjustment' AND original_ref IS DISTINCT FROM ref
    )
    SEMI JOIN nearby_legs USING (ref)
    GROUP BY ALL
),

unfolded AS (
    SELECT
        transaction_id, corrects, gateway, gross, day_of("at") AS day,
        coalesce(lines, 0) - count(*) FILTER (corrects IS NULL) OVER equals AS spare_lines,
        count(corrects) OVER (equals ORDER BY "at", transaction_id) AS turn
    FROM movements_of(nearby_filed)
    LEFT JOIN corrections USING (transaction_id)
    LEFT JOIN offered USING (gateway, ref, currency, gross)
    WHERE gross <> 0
    WINDOW equals AS (PARTITION BY gateway, ref, currency, gross)
),

standing AS (
    -- It equals a line that no ordinary movement claims: a refund or failed payout, booked so.
    SELECT transaction_id FROM unfolded WHERE corrects IS NOT NULL GROUP BY ALL
    HAVING bool_and(turn <= spare_lines)
    UNION ALL
    -- Or it takes back part of a settled payment, and its own line still has time to come.
    SELECT undo.transaction_id
    FROM unfolded AS undo
    JOIN unfolded AS done ON undo.corrects = done.transaction_id
    JOIN calendar ON calendar.gateway = undo.gateway AND calendar.day = undo.day
    WHERE done.corrects IS NULL AND done.spare_lines >= 0 AND sign(undo.gross) <> sign(done.gross)
        AND getvariable('today') <= calendar.due
        AND undo.corrects IN (SELECT corrects FROM corrections GROUP BY ALL HAVING count(*) = 1)
        AND undo.corrects IN (SELECT corrects FROM unfolded GROUP BY ALL HAVING count(*) = 1)
),

folding AS (FROM corrections ANTI JOIN standing USING (transaction_id)),

-- Walking down from the roots never enters a circle of corrections, whose members stay as they are.
chains AS (
    SELECT transaction_id, corrects AS owner
    FROM folding
    WHERE corrects NOT IN (SELECT transaction_id FROM folding)
    UNION ALL
    SELECT folding.transaction_id, chains.owner
    FROM folding JOIN chains ON folding.corrects = chains.transaction_id
)

SELECT chains.*, root.main_ref FROM chains JOIN transactions AS root ON root.transaction_id = owner;
