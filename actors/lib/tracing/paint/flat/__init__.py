"""Finds the artwork's original colours."""
