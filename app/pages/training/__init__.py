"""The Training tab."""

from ravine.app.pages.training.page import TrainingPage

PAGE = TrainingPage
