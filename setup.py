"""For pip, which installs the library and the `find3d` command. colcon builds from CMakeLists.txt."""

from setuptools import setup

setup()
