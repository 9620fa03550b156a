-- Which bank lines does this run see? One row a line.
SELECT row_number() OVER () AS no, * FROM bank_rows WHERE booked_on <= getvariable('today')
