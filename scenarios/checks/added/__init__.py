"""The rules that stack on any task. Each is a `RuleSpec`, registered as a user's would be."""
