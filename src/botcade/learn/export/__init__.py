"""Trained bots as files that run without botcade."""
