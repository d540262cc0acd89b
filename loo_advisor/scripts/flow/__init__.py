"""An abstract interpreter for Python: it follows values, and leaves what libraries do to `library`."""
