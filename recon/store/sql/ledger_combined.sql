-- What do an entry's versions come to, and do they contradict each other? One row an id.
CREATE OR REPLACE MACRO combined(source) AS TABLE
SELECT
    id,
    differs(transaction_id) OR differs(account) OR differs(amount) OR differs(currency)
        OR differs(external_ref) OR differs(corrects) OR times_differ(occurred_at) AS conflict,
    id AS ledger_entry_id,
    newest(transaction_id, held) AS transaction_id,
    newest(account, held) AS account,
    newest(amount, held) AS amount,
    newest(currency, held) AS currency,
    newest(external_ref, held) AS external_ref,
    finest(occurred_at, held) AS occurred_at,
    newest(corrects, held) AS corrects,
    fullest(memo, held) AS memo
FROM query_table(source)
GROUP BY id;
