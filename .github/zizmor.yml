rules:
  # act and Enterprise Servers need `./` for an action in the same repository.
  self-repository:
    disable: true
  # A memory's repository has no lockfile, so the examples pin the client's version instead.
  adhoc-packages:
    ignore: [memgit-dream-claude-code.yml, memgit-dream-copilot.yml]
