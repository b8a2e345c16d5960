# docker build --build-arg ROS_DISTRO=jazzy --tag find3d_ros .
# docker run --rm --network host --ipc host find3d_ros ros2 launch find3d_ros perception.launch.py
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /opt/find3d_ros

COPY package.xml .
# The versions follow the base image, which differs for each distribution.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv \
    && rosdep update --rosdistro "${ROS_DISTRO}" \
    && rosdep install --yes --from-paths . --ignore-src \
    && rm -rf /var/lib/apt/lists/*

COPY . .
RUN PIP_NO_CACHE_DIR=1 /ros_entrypoint.sh make ros

ENTRYPOINT ["/ros_entrypoint.sh", "bash", "-c", "source scripts/env.sh && exec \"$@\"", "find3d_ros"]
CMD ["make", "demo"]
