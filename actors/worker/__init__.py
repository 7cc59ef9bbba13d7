"""The loop that every worker runs, and what it offers to a handler."""
