"""Money, calendars, settings, schemas and errors: the words every other layer speaks."""
