"""The window, the figures and the command line; and for scripts, `show` and `render`."""

from ravine.app.api import render as render
from ravine.app.api import show as show
