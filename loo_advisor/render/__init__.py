"""Reports and results as text, SARIF, GitHub annotations and HTML."""
