-- Which references do settings, decisions or implied payouts give a meaning? One row each.
SELECT external_ref FROM opening_items
UNION
SELECT external_ref FROM unmatched
UNION
SELECT payout_id FROM line_totals WHERE arrives_on IS NOT NULL
