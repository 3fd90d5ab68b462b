"""The Landscape tab."""

from ravine.app.pages.landscape.page import LandscapePage

PAGE = LandscapePage
