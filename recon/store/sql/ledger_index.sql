-- What does each transaction do to a clearing account? One row a transaction.
--
-- A plain transaction is one movement as it stands: one gateway, one currency, one reference, and
-- no correction, bank leg or rounding leg. It is filed under the key of its reference. Any other
-- is filed under its own node, which ledger_links ties to its references.
WITH legs AS (
    SELECT
        *,
        CASE WHEN gateway_no IS NOT NULL THEN coalesce(md5_number(external_ref), 0) END AS digest
    FROM part_rows
    LEFT JOIN (SELECT unnest(getvariable('roles'), recursive := true)) USING (account)
),

transactions AS (
    SELECT
        hash(transaction_id) AS node,
        min(position::UINTEGER) AS position,
        max(position::UINTEGER) AS last_position,
        count(*) AS legs,
        sum(amount) AS imbalance,
        sum(CASE WHEN gateway_no IS NOT NULL OR flag > 1 THEN amount END) AS gross,
        sum(CASE WHEN flag > 1 THEN amount END) AS fee,
        min(gateway_no) AS gateway_no,
        max(gateway_no) AS last_gateway_no,
        min(digest) AS digest,
        max(digest) AS last_digest,
        bit_or(CASE WHEN corrected(corrects, memo) IS NULL THEN coalesce(flag, 0) ELSE -1 END) AS flags,
        max(allows) AS allows,
        min(currency) AS currency,
        max(currency) AS last_currency,
        min(CASE WHEN gateway_no IS NOT NULL THEN occurred_at END) AS cleared_at,
        max(occurred_at) AS last_at
    FROM legs
    GROUP BY transaction_id
),

judged AS (
    SELECT
        *,
        coalesce(
            gateway_no = last_gateway_no AND digest = last_digest AND digest <> 0
            AND flags & ~allows = 0
            AND currency = last_currency AND gross <> 0
            AND try_cast(gross AS BIGINT) + 0 * try_cast(coalesce(fee, 0) AS BIGINT) IS NOT NULL,
            false
        ) AS plain
    FROM transactions
)

SELECT
    CASE WHEN plain THEN key_half(digest) ELSE node END AS key,
    CASE WHEN plain THEN check_half(digest) END AS key_check,
    node,
    position,
    legs::UINTEGER AS legs,
    plain,
    NOT plain AND (gateway_no IS NOT NULL OR flags = -1) AS linked,
    last_position - position + 1 <> legs AS scattered,
    imbalance <> 0 OR currency <> last_currency AS unproven,
    gateway_no,
    currency,
    CASE WHEN plain THEN gross::BIGINT END AS gross,
    CASE WHEN plain THEN coalesce(fee, 0)::BIGINT END AS fee,
    day_of(cleared_at) AS day,
    last_at
FROM judged
ORDER BY key
