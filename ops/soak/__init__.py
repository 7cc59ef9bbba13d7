"""Kills the processes of a scratch host at random, and compares its work with an undisturbed host's."""
