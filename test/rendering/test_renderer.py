import numpy as np
import pytest
import trimesh
from PIL import Image

from find3d_ros.errors import InvalidData
from find3d_ros.rendering import Light, Material, Mesh, Renderer, from_trimesh, look_at
from find3d_ros.scene.camera import Camera, transform

CAMERA = Camera(96, 72, 80.0, 90.0, 45.2, 37.9)
PIXELS = np.stack(np.meshgrid(np.arange(96), np.arange(72)), axis=-1)
QUAD = np.array([[0, 1, 2], [0, 2, 3]])
CORNERS = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
FROM_ABOVE = look_at((0, 0, 3), (0, 0, 0), up=(0, 1, 0))


def color_at(rendering, pose, point):
    x, y = CAMERA.project(transform(np.linalg.inv(pose), np.array(point, float))).round().astype(int)
    return rendering.color[y, x].astype(int)


def test_depth_and_faces_match_ray_casting_even_for_triangles_that_reach_behind_the_camera():
    triangles = np.random.default_rng(0).normal(size=(40, 3, 3)) + np.array([0, 0, 1.5])
    assert (triangles[..., 2] < 0).any()
    mesh = Mesh(triangles.reshape(-1, 3), np.arange(120).reshape(-1, 3))
    rendering = Renderer([mesh]).render(CAMERA, np.eye(4))

    # Solve ray·z = a + s(b - a) + t(c - a) for every pixel and triangle.
    a, b, c = triangles.transpose(1, 0, 2)
    system = np.stack(np.broadcast_arrays(CAMERA.rays(PIXELS)[:, :, None], a - b, a - c), axis=-1)
    z, s, t = np.moveaxis((np.linalg.inv(system) @ a[..., None])[..., 0], -1, 0)
    z = np.where((z > 0) & (s >= 0) & (t >= 0) & (s + t <= 1), z, np.inf)
    hit = np.isfinite(z.min(axis=-1))
    np.testing.assert_array_equal(rendering.face, np.where(hit, z.argmin(axis=-1), -1))
    np.testing.assert_allclose(rendering.depth, np.where(hit, z.min(axis=-1), 0), rtol=1e-4)


def test_a_closed_surface_seen_from_inside_has_no_cracks():
    pose = look_at((0.2, -0.1, 0.3), (1, 1, 0))
    rendering = Renderer(from_trimesh(trimesh.creation.icosphere(4))).render(CAMERA, pose)
    points = transform(pose, CAMERA.rays(PIXELS) * rendering.depth[..., None])
    np.testing.assert_allclose(np.linalg.norm(points, axis=-1), 1, atol=2e-3)


def test_a_texture_keeps_its_orientation():
    texture = np.zeros((32, 32, 3), np.uint8)
    texture[:16, :16, 0] = texture[:16, 16:, 1] = texture[16:, :, 2] = 255
    visual = trimesh.visual.TextureVisuals(uv=(CORNERS[:, :2] + 1) / 2, image=Image.fromarray(texture))
    rendering = Renderer(from_trimesh(trimesh.Trimesh(CORNERS, QUAD, visual=visual))).render(
        CAMERA, FROM_ABOVE
    )
    places = [(-0.5, 0.5, 0), (0.5, 0.5, 0), (0, -0.5, 0)]
    assert [color_at(rendering, FROM_ABOVE, place).argmax() for place in places] == [0, 1, 2]


def test_a_scene_keeps_its_placements_colours_and_order():
    red, green, scene = trimesh.creation.box(), trimesh.creation.box(), trimesh.Scene()
    red.visual.face_colors, green.visual.vertex_colors = (255, 0, 0, 255), (0, 255, 0, 255)
    for box, x in ((red, -0.8), (green, 0.8)):
        scene.add_geometry(box, transform=trimesh.transformations.translation_matrix((x, 0, 0)))
    rendering = Renderer(from_trimesh(scene)).render(CAMERA, FROM_ABOVE)
    assert rendering.mesh[38, [20, 45, 70]].tolist() == [0, -1, 1]
    assert rendering.color[38, [20, 70]].argmax(axis=1).tolist() == [0, 1]
    assert rendering.color[38, 45].tolist() == [255, 255, 255]
    assert rendering.depth[38, 20] == pytest.approx(2.5)


def test_a_shadow_falls_away_from_the_light():
    tile = Mesh(CORNERS * 0.2 + (0, 0, 0.6), QUAD)
    rendering = Renderer([Mesh(CORNERS, QUAD), tile], [Light((1, 0, 1))]).render(CAMERA, FROM_ABOVE)
    shaded, lit = (color_at(rendering, FROM_ABOVE, (x, 0, 0)) for x in (-0.6, 0.6))
    assert (shaded < lit - 15).all()


def test_edges_are_smoothed_and_pictures_repeat_exactly():
    meshes, pose = [Mesh(CORNERS, QUAD, Material((0, 0, 0), gloss=0))], look_at((1, -2, 3), (0, 0, 0))
    first, second = (Renderer(meshes).render(CAMERA, pose).color for _ in range(2))
    assert len(np.unique(first)) > 3
    np.testing.assert_array_equal(first, second)


def test_broken_meshes_are_refused():
    with pytest.raises(InvalidData, match="indices below 4"):
        Mesh(CORNERS, QUAD + 1)
    with pytest.raises(InvalidData, match="finite"):
        Mesh(CORNERS * np.nan, QUAD)
    with pytest.raises(InvalidData, match="nothing to render"):
        Renderer([])
