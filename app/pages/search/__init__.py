"""The Search tab."""

from ravine.app.pages.search.page import SearchPage

PAGE = SearchPage
