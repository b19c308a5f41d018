"""The dream as a pull request, and the Action's other modes."""
