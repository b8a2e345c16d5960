import numpy as np
import pytest

from find3d_ros.errors import InvalidData
from find3d_ros.evaluation.part_metrics import class_average, largest_part, mean_iou
from find3d_ros.evaluation.partnet import list_models, read_model


def test_no_part_is_not_scored_and_a_false_part_is():
    assert mean_iou(np.array([1, 1, 1, 0, 4]), np.array([1, 1, 0, 2, 2])) == pytest.approx(
        (2 / 3 + 0 + 0) / 3
    )


def test_the_baseline_is_a_part_even_where_most_points_have_none():
    assert largest_part(np.array([0, 0, 0, 2, 2, 1])).tolist() == [2] * 6


def test_classes_count_equally():
    assert class_average([("mug", 1.0), ("mug", 0.6), ("pan", 0.2)]) == pytest.approx(0.5)


def test_a_folder_without_models_is_named(tmp_path):
    with pytest.raises(InvalidData, match="no PartNet-Mobility model"):
        list_models(tmp_path)


def test_a_model_is_read_with_its_names_and_textures(shared):
    model = read_model(shared / "data" / "partnet-mobility" / "Bottle" / "3614")
    assert (model.category, model.parts) == ("bottle", ("body", "lid", "neck"))
    assert set(model.labels) == {0, 1, 2, 3}
    model = read_model(shared / "data" / "partnet-mobility" / "CabinetTall" / "45594")
    assert model.category == "storage furniture"
    assert any(mesh.material.texture is not None for mesh in model.shape.meshes)
