"""The book as a static site. See docs/site.md.

Nothing is imported here, because the browser loads `live` from this package and has no Sphinx.
"""
