"""The window, the figures and the command line; and for scripts, `show` and `render`."""

from typing import TYPE_CHECKING

# They load on first use, so that `main` runs before numpy does.
if TYPE_CHECKING:
    from ravine.app.api import render as render
    from ravine.app.api import show as show
else:

    def __getattr__(name):
        if name not in ("render", "show"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ravine.app import api

        return getattr(api, name)
