-- What have people decided, and what has become of it in this run?
CREATE OR REPLACE TABLE logged (
    decision BIGINT, "at" TIMESTAMPTZ, who VARCHAR, action VARCHAR, why VARCHAR, summary VARCHAR,
    owner VARCHAR, target BIGINT, is_pending BOOLEAN, transactions VARCHAR[], rejects BOOLEAN
);

-- One row a decision and case that it names, as the case was then.
CREATE OR REPLACE TABLE decision_cases (
    decision BIGINT, part BIGINT, break_id VARCHAR, state VARCHAR, bucket VARCHAR,
    external_ref VARCHAR, currency VARCHAR, difference BIGINT, occurred_at TIMESTAMPTZ,
    gateway_currency VARCHAR
);

-- The cases of `earlier` that are not the same in `later`, each with a sentence that says how.
CREATE OR REPLACE MACRO changes_of(earlier, later) AS TABLE
SELECT was.*, coalesce(was.external_ref, was.break_id) || CASE
    WHEN present.break_id IS NULL THEN ' is no longer open as ' || replace(was.bucket, '_', ' ')
    WHEN present.state = was.state THEN ' is now in another currency'
    WHEN present.difference = was.difference THEN ' has other rows or dates under it'
    ELSE format(
        ' differed by {} and now differs by {}',
        money(was.difference, was.currency), money(present.difference, present.currency)
    )
END AS change
FROM query_table(earlier) AS was
LEFT JOIN query_table(later) AS present USING (break_id)
WHERE is_unchanged(was, present) IS NOT TRUE;

CREATE OR REPLACE VIEW live_decisions AS
FROM logged WHERE decision NOT IN (SELECT target FROM logged WHERE action = 'undo');

CREATE OR REPLACE VIEW pending_decisions AS
FROM live_decisions
WHERE is_pending AND decision NOT IN (SELECT target FROM logged WHERE action = 'approve');

CREATE OR REPLACE VIEW unsettled_cases AS
FROM decision_cases
SEMI JOIN (FROM rulings ANTI JOIN decided USING (break_id, decision) WHERE outcome <> 'adjusted')
    USING (decision, part)
-- A run as of an earlier time has nothing to say about a match that has later items.
QUALIFY max(occurred_at) OVER (PARTITION BY decision, part) <= getvariable('as_of');

-- One row a part of a decision that no longer holds.
CREATE OR REPLACE VIEW lapses AS
SELECT decision, part, coalesce(
    string_agg(change, '; ' ORDER BY break_id), 'the entry that booked its difference has changed'
) AS change
FROM unsettled_cases
LEFT JOIN (SELECT decision, break_id, change FROM changes_of('unsettled_cases', 'cases'))
    USING (decision, break_id)
GROUP BY decision, part;

-- One row a decision.
CREATE OR REPLACE VIEW decisions AS
SELECT
    decision, "at", who, action, why,
    CASE
        WHEN decision IN (SELECT target FROM logged WHERE rejects) THEN 'rejected'
        WHEN decision NOT IN (SELECT decision FROM live_decisions) THEN 'undone'
        WHEN decision IN (SELECT decision FROM pending_decisions) THEN 'pending'
        WHEN action IN ('comment', 'assign', 'approve', 'undo') THEN 'noted'
        WHEN action IN ('adjust', 'unmatch') THEN 'standing'
        WHEN changed IS NOT NULL THEN 'lapsed'
        WHEN decision NOT IN (SELECT decision FROM rulings) THEN 'replaced'
        ELSE 'standing'
    END AS status,
    summary, coalesce(named.cases, 0) AS cases, approved_by, changed, target, first_item_at,
    last_item_at
FROM logged
LEFT JOIN (
    SELECT
        decision, count(*) AS cases, min(occurred_at) AS first_item_at,
        max(occurred_at) AS last_item_at
    FROM decision_cases GROUP BY decision
) AS named USING (decision)
LEFT JOIN (SELECT target AS decision, who AS approved_by FROM logged WHERE action = 'approve')
    USING (decision)
LEFT JOIN (
    SELECT
        decision,
        array_to_string(min_by(change, part, 3), '; ')
            || CASE WHEN count(*) > 3 THEN format('; and {:,} more', count(*) - 3) ELSE '' END
                AS changed
    FROM lapses GROUP BY decision
) USING (decision);

-- One row a case that has an owner, a comment, a decision awaiting approval, or one that lapsed.
CREATE OR REPLACE VIEW case_notes AS
SELECT
    break_id,
    arg_max_null(owner, decision) FILTER (action = 'assign') AS owner,
    count(*) FILTER (action = 'comment') AS comments,
    max(decision) FILTER (action = 'pending') AS pending,
    max(change) AS lapsed
FROM (
    SELECT break_id, decision, action, owner
    FROM decision_cases JOIN live_decisions USING (decision)
    WHERE action IN ('comment', 'assign')
    UNION ALL BY NAME
    SELECT break_id, decision, 'pending' AS action
    FROM decision_cases SEMI JOIN pending_decisions USING (decision)
    UNION ALL BY NAME
    SELECT break_id, decision, format('Decision {} lapsed: {}.', decision, change) AS change
    FROM decision_cases JOIN lapses USING (decision, part)
)
GROUP BY break_id;
