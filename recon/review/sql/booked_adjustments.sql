-- Which of this part's entries belong to one of recon's adjustments? One row an entry. Another
-- ledger may have given it new ids, so its memo says so too.
SELECT
    row_id,
    regexp_extract(
        concat_ws(' ', memo, transaction_id), '(?:^|[ :])(adj_[0-9a-f]{16}_\d{1,9})\b', 1
    ) AS adjustment_id,
    transaction_id,
    occurred_at
FROM part_rows
WHERE contains(memo, 'recon-adjustment:') OR starts_with(transaction_id, 'adj_')
