- id: poolproof
  name: poolproof
  description: Check the mathematics in changed documents.
  # A changed document need not hold any mathematics.
  entry: poolproof audit --min-checked 0 --
  language: python
  language_version: python3.15
  files: (?i)\.(md|markdown|qmd|rmd|tex|ipynb)$
  require_serial: true
