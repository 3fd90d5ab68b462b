"""Files that ship with Ravine: lessons, the font, icons and the digits."""

from pathlib import Path

FOLDER = Path(__file__).parent
