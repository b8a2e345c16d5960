import json

import numpy as np
import pytest
from models.chat_server_mock import image_in, serving

from find3d_ros.config import ModelConfig
from find3d_ros.models.pointer import load_pointer

WRITERS = {
    "Molmo-7B-D": lambda x, y, w, h: f'<point x="{100 * x / w:.1f}" y="{100 * y / h:.1f}">knob</point>',
    "Molmo2-4B": lambda x, y, w, h: (
        f'<points coords="1 1 {1000 * x / w:03.0f} {1000 * y / h:03.0f}">knob</points>'
    ),
    "Qwen2.5-VL-3B": lambda x, y, w, h: json.dumps([{"point_2d": [round(x), round(y)]}]),
    "Qwen3-VL-2B": lambda x, y, w, h: json.dumps([{"point_2d": [round(1000 * x / w), round(1000 * y / h)]}]),
}


def red_dot(shape, x, y):
    image = np.zeros((*shape, 3), np.uint8)
    image[y - 4 : y + 5, x - 4 : x + 5, 0] = 255
    return image


def test_the_small_profile_has_no_pointer():
    assert load_pointer(ModelConfig()) is None


@pytest.mark.parametrize("name", WRITERS)
def test_points_come_back_in_the_callers_pixels(name):
    def find_red(request):
        image = image_in(request)
        rows, columns = np.nonzero(image[..., 0] > 128)
        if not len(rows):
            return "There are none."
        return WRITERS[name](columns.mean() + 0.5, rows.mean() + 0.5, *image.shape[1::-1])

    images = [red_dot((480, 640), 600, 70), np.zeros((50, 50, 3), np.uint8), red_dot((150, 90), 20, 130)]
    with serving(find_red) as server:
        pointer = load_pointer(ModelConfig(pointer=name, pointer_server=server.url))
        wide, blank, tall = pointer.point(images, "open the top drawer", "knob")
    np.testing.assert_allclose(np.vstack([wide, tall]), [[600, 70], [20, 130]], atol=1)
    assert blank.shape == (0, 2)
    question = server.requests[0]["messages"][0]["content"][1]["text"]
    assert "knob" in question and '"open the top drawer"' in question
    assert ("response_format" in server.requests[0]) == name.startswith("Qwen")


def test_only_a_clear_answer_confirms_or_denies():
    verdicts = {
        '{"answer": "yes"}': True,
        '```json\n{"answer": "No"}\n```': False,
        "Yes.": True,
        '{"answer": "unsure"}': None,
        "Yes and no.": None,
        "[]": None,
        "": None,
    }
    images = [np.zeros((8, 8 + index, 3), np.uint8) for index in range(len(verdicts))]
    with serving(lambda request: list(verdicts)[image_in(request).shape[1] - 8]) as server:
        pointer = load_pointer(ModelConfig(pointer="molmo2", pointer_server=server.url))
        assert pointer.confirm(images, "a tap") == list(verdicts.values())
        assert pointer.confirm([], "a tap") == []
