"""Turn files and Hub datasets into rows."""
