"""Starting, watching and stopping the process set."""
