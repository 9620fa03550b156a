-- What does each transaction do to a clearing account? One row a transaction that lies between two
-- positions and falls to one of several shares.
--
-- A plain transaction is one movement as it stands: one gateway, one currency, one reference or
-- none at all, and no correction, bank leg or rounding leg. It is filed under the key of its
-- reference. Any other is filed under its own node, which ledger_links ties to its references.
CREATE OR REPLACE MACRO transactions_of(first, next, share, shares) AS TABLE
WITH legs AS (
    SELECT
        transaction_id,
        position::UINTEGER AS position,
        amount,
        currency::currency_word AS currency,
        occurred_at,
        coalesce(getvariable('flags')[list_position(getvariable('accounts'), account)], 0) AS flag,
        flag & getvariable('clearing_flags') <> 0 AS is_clearing,
        flag & getvariable('fee_flags') <> 0 AS is_fee,
        corrected(corrects, memo) IS NOT NULL AS is_correction,
        external_ref IS NOT NULL AS is_named,
        CASE WHEN is_clearing THEN md5_number(external_ref) END AS digest
    FROM part_rows
    WHERE position >= first AND position < next
        AND (shares = 1 OR hash(transaction_id) % shares = share)
),

transactions AS (
    SELECT
        hash(transaction_id) AS node,
        min(position) AS position,
        max(position) AS last_position,
        min(CASE WHEN is_clearing THEN position END) AS cleared_position,
        count(*) AS legs,
        sum(amount) AS imbalance,
        try_cast(sum(CASE WHEN is_clearing OR is_fee THEN amount ELSE 0 END) AS BIGINT) AS gross,
        try_cast(sum(CASE WHEN is_fee THEN amount ELSE 0 END) AS BIGINT) AS fee,
        bit_or(CASE WHEN is_correction THEN -1 ELSE flag END) AS flags,
        bool_or(is_named) AS is_named,
        max(digest) AS digest,
        min(CASE WHEN is_clearing THEN key_half(digest) END) AS first_key,
        min(currency) AS currency,
        max(currency) AS last_currency,
        min(CASE WHEN is_clearing THEN occurred_at END) AS cleared_at,
        max(occurred_at) AS last_at
    FROM legs
    GROUP BY transaction_id
),

judged AS (
    SELECT
        *,
        flags & getvariable('clearing_flags') AS cleared_flags,
        list_position(getvariable('gateway_flags'), cleared_flags) - 1 AS gateway_no,
        coalesce(
            flags & ~getvariable('allowed_flags')[gateway_no + 1] = 0
            AND first_key = key_half(digest) AND (first_key <> 0 OR NOT is_named)
            AND currency = last_currency AND gross <> 0 AND fee IS NOT NULL,
            false
        ) AS plain
    FROM transactions
)

SELECT
    CASE WHEN plain THEN first_key ELSE node END AS key,
    check_half(digest) AS key_check,
    node,
    position,
    legs::UINTEGER AS legs,
    cleared_position - position AS first_clearing_leg,
    plain,
    NOT plain AND cleared_flags <> 0 AS linked,
    last_position - position + 1 <> legs AS scattered,
    imbalance <> 0 OR currency <> last_currency AS unproven,
    gateway_no::UTINYINT AS gateway_no,
    currency,
    gross,
    fee,
    day_of(cleared_at) AS day,
    nullif(cleared_at, last_at) AS cleared_earlier,
    last_at
FROM judged;
