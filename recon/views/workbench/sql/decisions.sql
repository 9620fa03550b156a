-- What have people decided? One row a decision: those that need someone first, then the newest.
FROM noted_decisions
WHERE true
    AND status = $status
ORDER BY status <> 'pending', status <> 'lapsed', decision DESC
