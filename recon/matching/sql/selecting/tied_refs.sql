-- Which references must the rules see although their rows may look like a pair? One row each.
SELECT ref_hash FROM live_legs SEMI JOIN compound_transactions USING (transaction_hash)
UNION
-- A payout may be booked under its second reference, and an adjustment may undo a payout.
SELECT unnest([ref_hash, original_hash])
FROM live_lines
WHERE kind IN ('payout', 'adjustment') AND original_hash IS NOT NULL
UNION
FROM overdrawn_refs
UNION
FROM named_hashes
