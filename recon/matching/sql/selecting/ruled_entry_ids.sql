-- Which legs are read with their text? One row a leg.
SELECT row_id FROM ruled_leg_index UNION ALL SELECT row_id FROM whole_movements
