"""The Eval Agent: a model writes the code that asks or scores, and a sandbox runs it."""
