"""The two kinds of round in which regions merge. Each joins regions in place, and returns their parents."""
