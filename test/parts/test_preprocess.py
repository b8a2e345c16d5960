import numpy as np
import pytest
from scipy.spatial import KDTree

from find3d_ros.parts.neighbors import estimate_normals, nearest
from find3d_ros.parts.network.preprocess import normalize, prepare
from find3d_ros.parts.shape import Shape
from find3d_ros.scene.camera import unit


def test_cells_and_features_match_the_reference(golden):
    voxels = prepare(Shape.from_arrays(golden["xyz"], golden["rgb"], golden["normal"]))
    order = np.lexsort(golden["grid_coord"].T[::-1])
    np.testing.assert_array_equal(voxels.cells, golden["grid_coord"][order])
    np.testing.assert_allclose(voxels.features, golden["feat"][order], atol=1.01 / 255)


def test_frame_matches_the_reference_up_to_its_last_recentring(golden):
    offset = normalize(golden["xyz"]) - golden["xyz_model"]
    np.testing.assert_allclose(offset - (*offset[0, :2], 0), 0, atol=1e-6)
    assert normalize(golden["xyz"], on_floor=True)[:, 2].min() == 0


def test_upsampling_gives_the_reference_labels(golden):
    points = normalize(golden["xyz"])
    labels = np.pad(golden["scores"], ((0, 0), (1, 0))).argmax(axis=1)
    np.testing.assert_array_equal(
        labels[nearest(points[golden["kept_index"]], points, 0.05)], golden["labels"]
    )


@pytest.mark.parametrize("spacing", [1e-4, 0.1, 50])
def test_nearest_is_exact_at_any_spacing_and_for_far_queries(spacing):
    rng = np.random.default_rng(0)
    points, queries = rng.normal(size=(400, 3)) * (1, 1, 0), rng.normal(size=(300, 3)) * 4
    np.testing.assert_array_equal(nearest(points, queries, spacing), KDTree(points).query(queries)[1])


def test_normals_of_a_sphere_point_outward():
    directions = unit(np.random.default_rng(0).normal(size=(4000, 3)))
    normals = estimate_normals(directions + 5, directions + 5, 0.2)
    assert (normals * directions).sum(axis=1).min() > 0.99


def test_a_line_still_gets_unit_normals():
    line = np.linspace(0, 1, 50)[:, None] * (1.0, 2.0, 3.0)
    np.testing.assert_allclose(np.linalg.norm(estimate_normals(line, line, 0.2), axis=1), 1)


def test_estimated_normals_are_in_the_frame_of_given_ones():
    normal = unit(np.array([1.0, 2.0, 4.0]))
    points = np.random.default_rng(0).random((900, 3))
    points -= np.outer(points @ normal, normal)
    features = prepare(Shape.from_arrays(points)).features
    assert np.median(np.abs(features[:, 3:] @ normal)) > 0.999
    assert not features[:, :3].any()
