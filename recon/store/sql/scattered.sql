-- Do a transaction's legs lie apart in the new file, within a slice or across two?
SELECT EXISTS (FROM new_index WHERE scattered) OR EXISTS (FROM repeated_hashes('new_index', node))
