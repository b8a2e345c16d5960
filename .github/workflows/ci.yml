name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, lyrical]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Build the image
        run: docker build --build-arg ROS_DISTRO=${{ matrix.distro }} --tag find3d_ros .
      - name: Lint and test
        run: docker run --rm --shm-size 1g find3d_ros make test
