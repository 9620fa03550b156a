-- Which of these lines are half of a bulk pair? One row a pair.
CREATE MACRO bulk_pairs_of(lines) AS TABLE
WITH summed_lines AS (
    FROM query_table(lines) ANTI JOIN ruled_refs USING (ref_hash)
    WHERE last_at <= getvariable('as_of') AND NOT is_summed(gateway, kind)
),

summed_movements AS (
    FROM movement_index SEMI JOIN summed_lines USING (ref_hash)
    WHERE last_at <= getvariable('as_of')
)

SELECT row_id, ledger_row, residue
FROM pairs_of(summed_movements, summed_lines)
WHERE row_id IS NOT NULL AND residue IS NOT NULL
