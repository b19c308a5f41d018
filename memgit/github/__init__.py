"""The dream as a pull request, which starts at publish.py, and the Action's other modes."""
