"""The Python of a page, which runs in the browser. docs/site.md says what a run means.

`names` reads one cell, `plan` finds the cells that it needs, `session` runs them and keeps their
results, `contents` notices when one changes another's objects, and `worker` talks to the page.
"""
