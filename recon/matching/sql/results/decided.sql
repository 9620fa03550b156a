-- Which cases have people settled? One row a case.
FROM decided_of(cases)
