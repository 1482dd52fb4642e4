"""Windows, recordings, plots and reports."""
