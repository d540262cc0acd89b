- id: loo-advisor
  name: loo-advisor (scripts and notebooks)
  description: Checks the cross-validation in staged scripts and notebooks.
  entry: loo-advisor check
  language: python
  types_or: [python, jupyter]
  files: \.(py|ipynb)$
  require_serial: true

# Data is often ignored by git, so this hook cannot wait for a file to be staged.
- id: loo-advisor-designs
  name: loo-advisor (designs)
  description: Checks the designs in pyproject.toml against their data or profiles.
  entry: loo-advisor check
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
