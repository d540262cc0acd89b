"""Reports and results as HTML."""
