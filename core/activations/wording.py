"""Puts a verdict into words."""

from ravine.core.activations.verdicts import Diagnosis, Health, Symptom, Verdict
from ravine.core.base.language import tr, translatable
from ravine.core.base.notation import format_number, percent

# Each symptom's name, and the sentence that gives its numbers.
WORDS = {
    Symptom.STEADY: (
        translatable("steady"),
        translatable("the std stays between {low} and {high}"),
    ),
    Symptom.IDENTICAL: (
        translatable("identical units"),
        translatable("every unit of a layer computes the same thing"),
    ),
    Symptom.OVERFLOW: (translatable("exploding"), translatable("the values overflow")),
    Symptom.ZERO: (translatable("vanishing"), translatable("the std is exactly 0")),
    Symptom.SHRINKS: (translatable("vanishing"), translatable("the std shrinks {factor}× a layer")),
    Symptom.GROWS: (translatable("exploding"), translatable("the std grows {factor}× a layer")),
    Symptom.SMALL: (translatable("vanishing"), translatable("the std is only {value}")),
    Symptom.LARGE: (translatable("exploding"), translatable("the std reaches {value}")),
    Symptom.SATURATED: (
        translatable("saturated"),
        translatable("{percent} of the values are near a limit"),
    ),
    Symptom.DEAD: (
        translatable("dead"),
        translatable("{percent} of the last layer's units are dead"),
    ),
    Symptom.CONSTANT: (translatable("collapsed"), translatable("every unit gives about {value}")),
    Symptom.ALIKE: (
        translatable("inputs merge"),
        translatable("the std holds, but all inputs end up alike"),
    ),
    Symptom.DIVIDED: (
        translatable("vanishing"),
        translatable("the norm divides the weights' gradient by {value}"),
    ),
    Symptom.MULTIPLIED: (
        translatable("large"),
        translatable("the norm multiplies the weights' gradient by {value}"),
    ),
    Symptom.HAS_SHRUNK: (
        translatable("vanishing"),
        translatable("the gradient has shrunk {value}×"),
    ),
    Symptom.HAS_GROWN: (translatable("exploding"), translatable("the gradient has grown {value}×")),
    Symptom.SHARP: (
        translatable("saturated attention"),
        translatable("most queries attend to a single key"),
    ),
    Symptom.UNSCALED: (
        translatable("unscaled attention"),
        translatable("the attention scores are not divided by √d"),
    ),
    Symptom.DETACHED: (translatable("detached"), translatable("no gradient arrives")),
    Symptom.UNREGISTERED: (
        translatable("unregistered weights"),
        translatable("parameters() misses weights, such as those of a plain list, that are used"),
    ),
    Symptom.ZERO_HEAD: (
        translatable("zero weights"),
        translatable("no gradient passes before the first update, because the weights are 0"),
    ),
}
# A user's model is judged one layer at a time, and by the root mean square.
IN_ONE_LAYER = {
    Symptom.OVERFLOW: translatable("the values overflow or are NaN"),
    Symptom.DEAD: translatable("{percent} of the units are dead"),
    Symptom.SMALL: translatable("the values shrink to {value}"),
    Symptom.LARGE: translatable("the values grow to {value}"),
}
MILD = {
    Symptom.SHRINKS: translatable("shrinking"),
    Symptom.GROWS: translatable("growing"),
    Symptom.SMALL: translatable("small"),
    Symptom.LARGE: translatable("large"),
    Symptom.SATURATED: translatable("partly saturated"),
    Symptom.DEAD: translatable("partly dead"),
    Symptom.DIVIDED: translatable("small"),
    Symptom.HAS_SHRUNK: translatable("shrinking"),
    Symptom.HAS_GROWN: translatable("growing"),
    Symptom.SHARP: translatable("sharp attention"),
}
STEADY_AT = translatable("the std stays at {low}")
# The headline for each name that the backward pass can fail with.
OF_GRADIENT = {
    "vanishing": translatable("vanishing gradient"),
    "exploding": translatable("exploding gradient"),
}


def headline(verdict: Verdict) -> str:
    """Such as "healthy", "saturated" or "vanishing gradient"."""
    if verdict.health is Health.HEALTHY:
        return tr("healthy")
    if verdict.health is Health.BORDERLINE:
        return tr("borderline")
    if verdict.forward.health is Health.FAILING:
        return tr(_name(verdict.forward))
    name = _name(verdict.backward)
    if verdict.backward.symptom is Symptom.UNREGISTERED:
        return tr(name)
    return tr(OF_GRADIENT.get(name, translatable("{symptom} gradient")), symptom=tr(name))


def reasons(verdict: Verdict) -> str:
    """What holds in each direction, with its numbers."""
    return _both_ways(*(_placed(_reason(x), x) for x in (verdict.forward, verdict.backward)))


def _both_ways(forward: str, backward: str) -> str:
    if forward == backward:
        return tr("forward and backward: {forward}", forward=forward)
    return tr("forward: {forward}; backward: {backward}", forward=forward, backward=backward)


def _placed(text: str, diagnosis: Diagnosis) -> str:
    if not diagnosis.layer:
        return text
    return tr("{symptom} in '{layer}'", symptom=text, layer=diagnosis.layer)


def _name(diagnosis: Diagnosis) -> str:
    name = WORDS[diagnosis.symptom][0]
    return name if diagnosis.health is Health.FAILING else MILD.get(diagnosis.symptom, name)


def _reason(diagnosis: Diagnosis) -> str:
    value = diagnosis.value
    low, high = (format_number(std, 2) for std in diagnosis.stds)
    sentence = WORDS[diagnosis.symptom][1]
    if diagnosis.layer:
        sentence = IN_ONE_LAYER.get(diagnosis.symptom, sentence)
    if diagnosis.symptom is Symptom.STEADY and low == high:
        sentence = STEADY_AT
    return tr(
        sentence,
        low=low,
        high=high,
        factor=format_number(value, 2 if value > 2 else 3),
        value=format_number(value, 2),
        percent=percent(value),
    )
