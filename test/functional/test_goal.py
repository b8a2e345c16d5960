from find3d_ros.functional.goal import goals_of
from find3d_ros.tasks.parser import parse_task
from find3d_ros.tasks.task import Choice


def goals(text):
    return goals_of(parse_task(text))


def test_each_level_keeps_its_own_choice():
    (goal,) = goals("pull the left knob of the top drawer of the white dresser")
    assert (goal.holder.name, goal.holder.colour) == ("dresser", "white")
    assert goal.front.choices == (Choice("top"),)
    assert goal.element.choices == (Choice("left"),)


def test_a_bare_door_is_a_rooms_and_a_placed_one_may_be_a_cabinets():
    assert [goal.holder.name for goal in goals("open the door")] == ["door"]
    assert [goal.holder.name for goal in goals("open the door under the sink")] == ["door", "cabinet"]


def test_a_drawers_relation_places_its_cabinet():
    (goal,) = goals("open the drawer next to the fridge")
    assert [relation.landmarks[0].name for relation in goal.context.relations] == ["fridge"]


def test_a_plug_must_be_near_what_it_powers():
    (goal,) = goals("unplug the lamp")
    assert goal.element is None
    assert [relation.landmarks[0].name for relation in goal.holder.relations] == ["lamp"]
