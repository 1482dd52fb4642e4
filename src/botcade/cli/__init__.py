"""The command line. Modules here import nothing heavy until their command runs."""
