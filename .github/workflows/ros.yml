# Builds and tests on the official ROS images. This workflow has not been run.
name: ros
on: [push, pull_request]
permissions:
  contents: read
jobs:
  colcon:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, lyrical]
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: docker build --build-arg ROS_DISTRO=${{ matrix.distro }} -t gestures .
      - run: >
          docker run --rm --shm-size 1g gestures bash -c
          'pip install "pytest>=8,<9" && colcon test --return-code-on-test-failure --event-handlers console_direct+'
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
