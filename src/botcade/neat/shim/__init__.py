"""The folder that `botcade run` puts first on the path."""
