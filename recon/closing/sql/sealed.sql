-- Which stored rows does the period hold? One view a sealed table.
CREATE VIEW sealed_entries AS
FROM ledger_rows WHERE occurred_at BETWEEN getvariable('starts_at') AND getvariable('ends_at');

CREATE VIEW sealed_notes AS FROM sealed_entries WHERE corrects IS NOT NULL OR memo IS NOT NULL;

CREATE VIEW sealed_settlements AS
FROM settlements_rows WHERE reported_at BETWEEN getvariable('starts_at') AND getvariable('ends_at');

CREATE VIEW sealed_bank AS
FROM bank_rows WHERE booked_on BETWEEN getvariable('first_day') AND getvariable('last_day');
