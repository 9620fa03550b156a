-- Which corrections fold, and into which transaction? One row a correction that does.
WITH RECURSIVE
-- An adjustment that recon proposed always folds, and has no say in whether others do.
own_corrections AS (SELECT transaction_id, corrects FROM corrections WHERE NOT is_adjustment),

nearby_legs AS (
    FROM legs
    ANTI JOIN (FROM corrections WHERE is_adjustment) USING (transaction_id)
    WHERE transaction_id IN (
        SELECT unnest([transaction_id, corrects]) FROM own_corrections
        UNION ALL
        SELECT transaction_id FROM legs WHERE ref IN (
            SELECT ref FROM legs
            WHERE transaction_id IN (
                SELECT unnest([transaction_id, corrects]) FROM own_corrections
            )
        )
    )
),

nearby_filed AS (FROM filed(nearby_legs)),

-- Each amount that a line could be booked at, under each reference that it could be booked by.
offered AS (
    SELECT gateway, ref, currency, gross, count(*) AS lines
    FROM (
        SELECT gateway, ref, currency, gross FROM reported_lines
        UNION ALL
        SELECT gateway, ref, original_currency, original_amount
        FROM reported_lines WHERE original_currency <> currency
        UNION ALL
        SELECT gateway, original_ref, currency, gross
        FROM reported_lines WHERE kind = 'adjustment' AND original_ref IS DISTINCT FROM ref
    )
    SEMI JOIN nearby_legs USING (ref)
    GROUP BY ALL
),

unfolded AS (
    SELECT
        transaction_id, corrects, gateway, ref, currency, gross, banked, day_of("at") AS day,
        coalesce(lines, 0) - count(*) FILTER (corrects IS NULL) OVER equals AS spare_lines,
        count(corrects) OVER (equals ORDER BY "at", transaction_id) AS turn
    FROM movements_of(nearby_filed)
    LEFT JOIN own_corrections USING (transaction_id)
    LEFT JOIN offered USING (gateway, ref, currency, gross)
    WHERE gross <> 0
    WINDOW equals AS (PARTITION BY gateway, ref, currency, gross)
),

-- It equals a line that no ordinary movement claims: a refund or failed payout, booked so.
with_lines AS (
    SELECT transaction_id
    FROM unfolded
    WHERE corrects IS NOT NULL
    GROUP BY ALL
    HAVING bool_and(turn <= spare_lines OR (banked < 0 AND EXISTS (
        FROM failed_payouts AS failed JOIN calendar USING (gateway, day)
        WHERE failed.gateway = unfolded.gateway AND failed.currency = unfolded.currency
            AND failed.gross = unfolded.gross AND unfolded.day BETWEEN earliest AND due
    )) IS TRUE)
),

others AS (FROM unfolded ANTI JOIN with_lines USING (transaction_id) WHERE corrects IS NOT NULL),

standing AS (
    FROM with_lines
    UNION ALL
    -- Or it takes back part of a settled payment, and its own line still has time to come.
    SELECT undo.transaction_id
    FROM (FROM others QUALIFY count(*) OVER (PARTITION BY corrects) = 1) AS undo
    JOIN unfolded AS done ON undo.corrects = done.transaction_id
    JOIN calendar ON calendar.gateway = undo.gateway AND calendar.day = undo.day
    JOIN feeds ON feeds.gateway = undo.gateway
    WHERE done.corrects IS NULL AND done.spare_lines >= 0 AND sign(undo.gross) <> sign(done.gross)
        AND (getvariable('today') <= calendar.due OR gateway_reach < calendar.due)
        AND undo.corrects IN (
            SELECT corrects FROM own_corrections ANTI JOIN with_lines USING (transaction_id)
            GROUP BY ALL HAVING count(*) = 1
        )
    UNION ALL
    -- Or what it corrects was reconciled elsewhere, before the start date.
    SELECT undo.transaction_id
    FROM others AS undo
    JOIN unfolded AS done ON undo.corrects = done.transaction_id
    WHERE done.day < getvariable('start') AND undo.day >= getvariable('start')
        AND NOT EXISTS (FROM offered WHERE gateway = done.gateway AND ref = done.ref)
),

folding AS (FROM corrections WHERE transaction_id NOT IN (FROM standing)),

-- Walking down from the roots never enters a circle of corrections, whose members stay as they are.
chains AS (
    SELECT transaction_id, corrects AS owner
    FROM folding
    WHERE corrects NOT IN (SELECT transaction_id FROM folding)
    UNION ALL
    SELECT folding.transaction_id, chains.owner
    FROM folding JOIN chains ON folding.corrects = chains.transaction_id
)

SELECT chains.*, root.main_ref FROM chains JOIN transactions AS root ON root.transaction_id = owner
