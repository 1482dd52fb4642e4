"""Showing a page in a notebook."""

import html


def framed(page: str, height: int = 720) -> str:
    """A whole page in a frame of its own, so that its style stays out of the notebook's."""
    return (
        f'<iframe sandbox srcdoc="{html.escape(page)}" '
        f'style="width: 100%; height: {height}px; border: 0"></iframe>'
    )
