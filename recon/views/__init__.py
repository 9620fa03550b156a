"""Tables, charts, reports and widgets. No accounting rules."""
