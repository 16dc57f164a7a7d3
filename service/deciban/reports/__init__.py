"""An answer as one page that prints well."""
