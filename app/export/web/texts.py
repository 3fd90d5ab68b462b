"""The words of a page's own controls. Its script fills their {fields}."""

from ravine.core.base.language import listed, tr


def shell_texts() -> dict[str, str]:
    return {
        "controls": tr("Controls"),
        "figure": tr("Figure"),
        "lesson": tr("Lesson"),
        "lessons": tr("Lessons"),
        "back": tr("Back"),
        "next": tr("Next"),
        "reset": tr("Reset"),
        "resetHelp": tr("Put the settings back as they were when it was opened."),
        "copyLink": tr("Copy link"),
        "copyLinkHelp": tr("The link holds your settings and your answers."),
        "copied": tr("The link has been copied. It holds your settings and your answers."),
        "copyThis": tr("Copy this link. It holds your settings and your answers."),
        "otherVersion": tr(
            "This link is from another version of the page, so its answers may be missing or "
            "belong to other questions and choices."
        ),
        "damaged": tr("A part of this link could not be read, so the page starts afresh there."),
        "dark": tr("Dark"),
        "light": tr("Light"),
        "stepBack": tr("Step back"),
        "play": tr("Play"),
        "pause": tr("Pause"),
        "stepForward": tr("Step forward"),
        "position": tr("Position"),
        "speed": tr("Speed"),
        "questionCount": tr("Question {number} of {count}"),
        "previousQuestion": tr("Previous question"),
        "skipQuestion": tr("Skip this question"),
        "nextQuestion": tr("Next question"),
        "nextLesson": tr("Next lesson"),
        "showAnswer": tr("Show the answer"),
        "prediction": tr("Your prediction"),
        "predict": tr("First make a prediction."),
        "predictHere": tr("First make a prediction. Then this button does the steps for you."),
        "tryIt": tr("Now try it. Were you right?"),
        "tryButton": tr("Try it"),
        "tryHere": tr("Now try it. This button makes the change."),
        "tryElsewhere": tr("Now try it in Ravine. This page cannot make that change."),
        "answer": tr("The answer"),
        "right": tr("You were right."),
        "answerIs": tr("The answer is {answer}."),
        "answers": tr("My answers"),
        "yourAnswers": tr("Your answers"),
        "answered": tr("Questions answered: {number} of {count}"),
        "notAnswered": tr("Not answered yet"),
        "close": tr("Close"),
        "youChose": tr("You chose {chosen}. The answer is {answer}."),
    }


def picture_texts() -> dict[str, str]:
    return {
        "results": tr("The results as a table"),
        "changed": tr("The figure shows the change of question {number}."),
        "wide": tr("Show the full figure, and scroll sideways"),
        "undo": tr("Undo the change"),
        "noCsv": tr("This page does not hold these numbers. Export them from Ravine as CSV."),
        "noSetting": tr("This page cannot change {key} to {value}."),
    }


def pictures_note(labels: list[str], *, plays: bool) -> str:
    """Say which controls of a page of pictures are live."""
    live = [*labels, *[tr("playback")] * plays]
    if not live:
        return tr("This figure was drawn beforehand. To change its settings, open it in Ravine.")
    return tr(
        "Live controls: {controls}. Their pictures were drawn beforehand. To change other "
        "settings, open the scene in Ravine.",
        controls=listed(live),
    )
