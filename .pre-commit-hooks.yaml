# always_run, because a commit that only deletes or renames code can break memory too.
# verbose, because pre-commit hides the warnings of a hook that passes.
- id: memgit-check
  name: memgit check
  description: Stop a commit that breaks an agent's memory, and warn when memory is going stale.
  entry: memgit check --staged
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: memgit-fix
  name: memgit check --fix
  description: Like memgit-check, and also follow the paths that the commit moves and date its "yesterday".
  entry: memgit check --staged --fix
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
