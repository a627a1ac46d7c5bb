# A story is checked from its root file, whichever of its files changed, so no file names are passed.
- id: inkcheck
  name: inkcheck
  description: Check ink and Yarn Spinner stories, with an inkcheck that pre-commit builds
  language: rust
  entry: inkcheck
  args: [.]
  files: &stories (?i)(\.(ink|yarn|yarn\.txt|yarnproject|ysls\.json)|(^|/)inkcheck\.toml)$
  pass_filenames: false

- id: inkcheck-system
  name: inkcheck
  description: Check ink and Yarn Spinner stories, with the inkcheck on PATH
  language: system
  entry: inkcheck
  args: [.]
  files: *stories
  pass_filenames: false
