import numpy as np
import pytest

from find3d_ros.simulation import furniture, hardware, props
from find3d_ros.simulation.cabinets import Row, Style, cabinet
from find3d_ros.simulation.item import Placed
from find3d_ros.simulation.materials import STEEL
from find3d_ros.simulation.references import Reference, references
from find3d_ros.simulation.room import on_top
from find3d_ros.simulation.shapes import pose
from find3d_ros.simulation.siblings import positions

RNG = np.random.default_rng(0)


def chest(columns, colour="white", paired=False):
    rows = [Row("drawer", count, 0.2) for count in columns]
    return cabinet(RNG, "cabinet", 0.8, 0.4, rows, Style(colour, hardware.knob(0.02, STEEL), paired))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ([1], [""]),
        ([3], ["left", "middle", "right"]),
        ([1, 1, 1], ["top", "middle", "bottom"]),
        ([2, 2], ["top left", "top right", "bottom left", "bottom right"]),
        ([2, 1], ["top left", "top right", "bottom"]),
    ],
)
def test_siblings_are_named_as_seen_from_the_front(columns, expected):
    item = chest(columns)
    in_reading_order = sorted(item.controls, key=lambda control: (-control.z[0], control.x[0]))
    assert [positions(item, each)[0] for each in in_reading_order] == [
        f"{e} drawer".strip() for e in expected
    ]


def test_drawers_are_counted_from_either_end_and_no_phrase_fits_two():
    item = chest([1] * 4)
    assert positions(item, item.controls[1]) == ["second drawer from the top", "third drawer from the bottom"]
    assert {p for c in item.controls[1:] for p in positions(item, c)}.isdisjoint(
        positions(item, item.controls[0])
    )


def test_two_knobs_are_one_control():
    assert [len(control.elements) for control in chest([1, 2], paired=True).controls] == [2, 1, 1]


@pytest.mark.parametrize("wall", [pose(), pose(1, 2, yaw=90), pose(5, 0, yaw=-90)])
def test_a_reference_is_given_only_where_it_fits_one_item(wall):
    left, right = Placed(chest([1], "blue"), wall @ pose(-1.1)), Placed(chest([1], "white"), wall @ pose(1.1))
    far = Placed(chest([1], "white"), wall @ pose(-5))
    room = [left, right, far, Placed(furniture.table(RNG), wall), on_top(props.tv(RNG), left)]

    assert {way for way in references(left, room, room) if not (way.colour and way.relation)} == {
        Reference(colour="blue"),
        Reference(relation="with the TV on top"),
        Reference(relation="to the left of the table"),
    }
    assert set(references(right, room, room)) == {
        Reference(relation="to the right of the table"),
        Reference("white", "to the right of the table"),
        Reference("white", "next to the table"),
    }
    assert references(far, room, room) == []
    assert Reference(relation="with the TV on top") not in references(left, room, visible=room[:-1])
