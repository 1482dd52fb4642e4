"""The side-scroller: its rules, levels, search, checker and view."""
