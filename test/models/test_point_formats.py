import numpy as np
import pytest

from find3d_ros.errors import ModelError
from find3d_ros.models.point_formats import point_format

SHAPE = (400, 1000)


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("allenai/Molmo-7B-D-0924", "Molmo"),
        ("allenai/MolmoE-1B-0924", "Molmo"),
        ("allenai/Molmo2-4B", "Molmo2"),
        ("allenai/Molmo2-O-7B", "Molmo2"),
        ("Qwen/Qwen2.5-VL-7B-Instruct", "Qwen2.5-VL"),
        ("qwen2.5vl:3b", "Qwen2.5-VL"),
        ("qwen2_5_vl", "Qwen2.5-VL"),
        ("qwen3-vl:8b", "Qwen3-VL"),
        ("qwen3_vl_moe", "Qwen3-VL"),
    ],
)
def test_families(name, family):
    assert point_format(name).family == family


@pytest.mark.parametrize("name", ["llava", "allenai/Molmo3-4B", "allenai/MolmoPoint-8B", "Qwen/Qwen2-VL-2B"])
def test_an_unknown_scale_is_not_guessed(name):
    with pytest.raises(ModelError, match="Molmo2"):
        point_format(name)


@pytest.mark.parametrize(
    ("name", "reply", "pixels"),
    [
        ("molmo", ' <point x="10.0" y="50.5" alt="knob">knob</point>', [[99.5, 201.5]]),
        (
            "molmo",
            '<points x1="10" y1="50" x2="100" y2="0" alt="a > b">a</points>',
            [[99.5, 199.5], [999, 0]],
        ),
        ("molmo2", '<points coords="1 1 010 050 2 700 1000">knob</points>', [[9.5, 19.5], [699.5, 399]]),
        ("molmo2", '<points alt="2 knobs" coords="1 1 500 500;1 2 500 500"/>', [[499.5, 199.5]]),
        ("qwen3_vl", '```json\n[{"point_2d": [10, 50], "label": "knob"}]\n```', [[9.5, 19.5]]),
        ("qwen3_vl", '{"point_2d": [1000, 999]}', [[999, 399]]),
        # The model sees this image at 980×392.
        ("qwen2_5_vl", '[{"point_2d": [490, 98]}]', [[499.5, 99.5]]),
    ],
)
def test_each_family_has_its_own_scale(name, reply, pixels):
    np.testing.assert_allclose(point_format(name).pixels(reply, SHAPE), pixels, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("molmo", "There are none."),
        ("molmo", '<point x="500" y="50">'),
        ("molmo", '<points x1="5" y1="5" x2="7">'),
        ("molmo", '<point x="nan" y="5">'),
        ("molmo", '<points coords="1 1 010 050">'),
        ("molmo2", '<point x="10" y="50">'),
        ("molmo2", '<points coords="1 1 010 05'),
        ("molmo2", '<points coords="1 010 050">'),
        ("molmo2", '<points coords="2 1 010 050">'),
        ("molmo2", '<points coords="">'),
        ("qwen3_vl", "[]"),
        ("qwen3_vl", "It is at (10, 50)."),
        ("qwen3_vl", '[{"bbox_2d": [1, 2, 3, 4]}]'),
        ("qwen3_vl", '[{"point_2d": [1, 2, 3]}]'),
        ("qwen3_vl", '[{"point_2d": [true, "2"]}]'),
        ("qwen3_vl", '[{"point_2d": [NaN, 2]}]'),
        ("qwen3_vl", '[{"point_2d": [1, 2]}, {"point_2d": [-1, 2]}]'),
        ("qwen2_5_vl", '[{"point_2d": [490, 500]}]'),
    ],
)
def test_absent_or_malformed_points_give_none(name, reply):
    assert point_format(name).pixels(reply, SHAPE).shape == (0, 2)


@pytest.mark.parametrize("shape", [(480, 640), (1920, 1440), (9, 31), (300, 20)])
def test_qwens_own_processor_keeps_the_size_that_we_send(shape):
    from transformers.models.qwen2_vl.image_processing_qwen2_vl import smart_resize

    sent = point_format("qwen2_5_vl").input_shape(shape)
    assert smart_resize(*sent) == sent
