"""Agentic-MME's task and run folders."""
