"""The folder that `install` puts first on the path."""
