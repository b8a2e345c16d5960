"""Handles and knobs, mounted at the origin of a front that faces -y."""

from find3d_ros.rendering import Material
from find3d_ros.simulation.item import Element
from find3d_ros.simulation.shapes import disc, lathe, pose, rounded, tube

OUTWARDS = pose(tilt=90)
"""Turns what was modelled standing on the floor to stand out from a front."""


def bar(length: float, material: Material) -> Element:
    posts = [tube([(x, 0, 0), (x, -0.032, 0)], 0.0055, material) for x in (-0.38 * length, 0.38 * length)]
    return Element(
        "handle", [tube([(-length / 2, -0.032, 0), (length / 2, -0.032, 0)], 0.007, material), *posts]
    )


def bow(length: float, material: Material) -> Element:
    half = [(0.5 * length, 0, 0), (0.5 * length, -0.034, 0), (0.3 * length, -0.034, 0)]
    path = half + [(-x, y, z) for x, y, z in reversed(half)]
    return Element("handle", [tube(rounded(path), 0.007, material)])


def knob(radius: float, material: Material) -> Element:
    profile = rounded([(0.6, 0), (0.3, 0.4), (0.4, 0.8), (1.1, 1.0), (1.0, 1.6), (0, 1.7)], 2) * radius
    return Element("knob", [lathe(profile, material, 20).moved(OUTWARDS)])


def lever(towards: float, material: Material) -> Element:
    """A door's lever on a round rose. It points along x if `towards` is 1, and against it if -1."""
    path = rounded([(0, 0, 0), (0, -0.058, 0), (0.03 * towards, -0.058, 0), (0.135 * towards, -0.055, 0)])
    return Element("handle", [disc(0.027, 0.009, material).moved(OUTWARDS), tube(path, 0.0105, material)])


def mounted(element: Element, x: float, y: float, z: float, upright: bool = False) -> Element:
    turn = pose(yaw=90) @ pose(tilt=90) @ pose(yaw=-90) if upright else pose()
    return Element(element.label, [mesh.moved(pose(x, y, z) @ turn) for mesh in element.meshes])
