"""The pool that the demo draws for itself."""
