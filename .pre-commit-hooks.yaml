- id: docrelay
  name: docrelay check
  description: Finds the accidents in the staged edits, such as a placeholder for real content or a changed encoding.
  entry: docrelay check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
