# Source this from bash to use what `make ros` built: the Python environment, ROS 2 and this package.
_find3d="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
source "$_find3d/.venv/bin/activate"
if [ -z "${ROS_DISTRO:-}" ]; then
  export AMENT_PREFIX_PATH="$VIRTUAL_ENV${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}"
  export CMAKE_PREFIX_PATH="$VIRTUAL_ENV${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
fi
if [ -f "$_find3d/install/local_setup.bash" ]; then
  source "$_find3d/install/local_setup.bash"
fi
unset _find3d
