"""What is sent to a model, and which of its answers are understood."""

import io
import json
import wave

import numpy as np
import pytest

from myapp.errors import InvalidInputError
from myapp.labelling.prelabelling.answers import AnswerReader, UnknownAnswerError, outputs_of
from myapp.labelling.prelabelling.requests import check_input, inference_request
from myapp.serving.services.views import ServedTensor
from tests.data.labelling.workbench import png


def read(task, answer, *, several=False, labels=("cat", "dog", "fox"), names=None, threshold=0.5):
    reader = AnswerReader(task, several, labels, names or {}, threshold, {"source": "model"})
    found = reader.findings(outputs_of(answer, is_plain=True), (200, 100))
    return [(each.label, each.mark.get("score"), *(each.box or each.span or ())) for each in found]


@pytest.mark.parametrize(
    ("answer", "options", "expected"),
    [
        ({"predict": ["dog"], "predict_proba": [[0.7, 0.3]]}, {}, [("dog", 0.7)]),
        ({"y": [[0.1, 0.2, 0.7]]}, {}, [("fox", 0.7)]),
        ({"y": [[0.4, 0.3, 0.3]]}, {}, []),
        ({"y": [1]}, {}, [("dog", None)]),
        ({"label": 1}, {"labels": ("1", "2")}, [("1", None)]),
        ({"y": [[0.1, 0.9]]}, {"names": {"1": "fox"}}, [("fox", 0.9)]),
        ({"logits": [[0, 1, 0]]}, {}, [("dog", 0.5761)]),
        ({"y": [[2.0, -3.0, 0.1]]}, {"several": True}, [("cat", 0.8808), ("fox", 0.525)]),
        ({"predict": [[1, 0, 1]]}, {"several": True}, [("cat", 1), ("fox", 1)]),
        ({"labels": []}, {"several": True}, []),
        ([[{"label": "cat", "score": 0.2}, {"label": "dog", "score": 0.8}]], {}, [("dog", 0.8)]),
    ],
)
def test_classes(answer, options, expected):
    assert read("classes", answer, **options) == expected


@pytest.mark.parametrize(
    "answer",
    [
        {"boxes": [[50, 25, 150, 50], [0, 0, 9, 9]], "labels": [1, 0], "scores": [0.9, 0.1]},
        {"detection_boxes": [[[0.25, 0.25, 0.5, 0.75]]], "detection_classes": [[1.0]], "detection_scores": [[0.9]]},
        {"output0": [[[50, 25, 150, 50, 0.9, 1], [0, 0, 0, 0, 0, 0]]]},
        [{"label": "dog", "score": 0.9, "box": {"xmin": 50, "ymin": 25, "xmax": 150, "ymax": 50}}],
    ],
)
def test_boxes_become_fractions_of_the_image_that_the_model_saw(answer):
    assert read("boxes", answer) == [("dog", 0.9, 0.25, 0.25, 0.5, 0.25)]


def test_spans():
    assert read("spans", {"spans": [[2, 5]], "labels": ["cat"]}) == [("cat", None, 2, 5)]
    assert read("spans", [{"entity_group": "fox", "score": 0.6, "start": 0, "end": 3}]) == [("fox", 0.6, 0, 3)]
    assert read("spans", []) == []


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        ("classes", {"y": [0.5, 0.5]}),
        ("classes", {"a": [1], "b": [2]}),
        ("classes", {"y": [float("nan"), 0.1, 0.2]}),
        ("classes", "cat"),
        ("boxes", {"boxes": [1, 2, 3]}),
        ("boxes", {"boxes": [1, 2, 3, 4], "labels": [0, 1]}),
        ("boxes", {"output0": [10.5] * 84}),
        ("boxes", [{"label": "cat", "score": 0.9}]),
        ("spans", {"predict": ["cat"]}),
    ],
)
def test_any_other_answer_is_refused_and_never_guessed_at(task, answer):
    with pytest.raises(UnknownAnswerError):
        read(task, answer)


def sent(medium, datatype, shape, content):
    check_input(medium, tensor := ServedTensor(name="x", datatype=datatype, shape=shape))
    request = inference_request(medium, tensor, content)
    length = int(request.headers["Inference-Header-Content-Length"])
    (described,) = json.loads(request.body[:length])["inputs"]
    return np.frombuffer(request.body[length:], {"FP32": "<f4", "UINT8": "u1"}[datatype]).reshape(described["shape"])


def test_images_and_sounds_take_the_shape_of_the_signature():
    red = png(20, 10, "red")
    planes = sent("image", "FP32", [-1, 3, 4, 6], red)
    assert (planes.shape, planes[0, :, 0, 0].tolist()) == ((1, 3, 4, 6), [1, 0, 0])
    pixels = sent("image", "UINT8", [1, -1, -1, 3], red)
    assert (pixels.shape, pixels[0, 0, 0].tolist()) == ((1, 10, 20, 3), [255, 0, 0])
    assert sent("image", "FP32", [-1, 64], red).shape == (1, 64)

    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((2, 2, 8000, 0, "NONE", ""))
        sound.writeframes(np.array([2**14, 0, -(2**14), -(2**14)], "<i2").tobytes())
    assert sent("audio", "FP32", [-1, 3], file.getvalue()).tolist() == [[0.25, -0.5, 0]]

    for medium, shape, content, cause in [
        ("image", [-1, 3, 4, 4], red[:50], "damaged"),
        ("audio", [-1], b"ID3", "WAV"),
        ("text", [-1, 4], b"a", "cannot hold text"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            sent(medium, "FP32", shape, content)
