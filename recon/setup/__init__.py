"""A book's settings, worked out from its first files.

Each setting rests on rows that agree with each other. Nothing here runs the matcher, so none can
be chosen for the breaks that it would hide.
"""
