-- Which movements and lines are open at the period's last instant? One row each.
SELECT break_id, gateway, side, row_id, id, ref, is_summary
FROM outcomes ANTI JOIN decided USING (break_id)
WHERE is_open
