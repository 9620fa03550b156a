-- Keep what was fetched.
INSERT INTO found_entries FROM fetched_entries;
INSERT INTO found_lines FROM fetched_lines;
INSERT INTO sought_texts FROM unsought;
