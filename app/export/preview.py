"""The export dialog's picture of the file that it would write."""

from functools import partial

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QImage, QPixmap
from PyQt6.QtWidgets import QLabel

from ravine.app.export.animation import Animation
from ravine.app.export.estimate import frame_work
from ravine.app.export.handout import first_page
from ravine.app.export.options import Options
from ravine.app.export.table_preview import table_image
from ravine.app.runtime.jobs import Job
from ravine.app.views import find_view
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, subtask
from ravine.core.scene import Scene

SIZE = QSize(560, 316)


class Preview(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(SIZE + QSize(2, 2))
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName(tr("Preview"))
        self.job = Job(self)
        self.job.finished.connect(self._show)
        self.job.partial.connect(self._show)

    def draw(
        self, scene: Scene, options: Options, result: object, moment: float | None, dragging: bool
    ) -> None:
        """Draw on a thread, unless that takes long. `moment` is None for a still picture."""
        needs_result = result is None or options.sweep or options.turn
        if needs_result and (find_view(scene.view).slow or not frame_work(scene, options).is_small):
            self.job.cancel()
            self.setText(tr("These settings have not run yet. Exporting will run them first."))
        else:
            work = partial(_image, scene, options, result, moment, self.devicePixelRatioF())
            self.job.start(work, follows=dragging)

    def _show(self, image: QImage) -> None:
        self.setPixmap(QPixmap.fromImage(image))


def _image(
    scene: Scene,
    options: Options,
    result: object,
    moment: float | None,
    ratio: float,
    report: Report,
) -> QImage:
    report = subtask(report, 0, 1)  # a view's partial results are not pictures
    if options.results:
        found = find_view(scene.view).result_for(scene, result, report)
        return table_image(found.summary(), SIZE, ratio)
    animation = Animation(scene, options, result, report, moves=moment is not None)
    if options.is_handout:
        image = first_page(animation, SIZE * ratio)
    else:
        size = QSize(*options.pixels).scaled(SIZE * ratio, Qt.AspectRatioMode.KeepAspectRatio)
        image = animation.image(1.0 if moment is None else moment, (size.width(), size.height()))
    image.setDevicePixelRatio(ratio)
    return image
