# The README's steps on an official ROS image. This file has not been built or run.
#   docker build --build-arg ROS_DISTRO=jazzy -t gestures .
#   docker run --rm --network host --ipc host --user "$(id -u)" --group-add video --group-add "$(getent group plugdev | cut -d: -f3)" \
#     --privileged -v /dev:/dev gestures
# Fast DDS passes data through shared memory that only its owner can write, so the container runs as the host's user.
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}
SHELL ["/bin/bash", "-c"]
WORKDIR /ws
COPY . src/gesture_recognition
RUN apt-get update && rosdep update && rosdep install -y --from-paths src --ignore-src && rm -rf /var/lib/apt/lists/*
RUN python3 -m venv --system-site-packages /opt/gestures
ENV PATH=/opt/gestures/bin:$PATH
RUN pip install --no-cache-dir -r src/gesture_recognition/requirements/runtime.txt \
    "numpy==$(python3 -c 'import numpy; print(numpy.__version__)')"
RUN source /opt/ros/$ROS_DISTRO/setup.bash && colcon build
# Running the tracker once keeps its networks in the image.
ENV GESTURE_NETWORKS=/opt/gestures/networks HOME=/tmp
RUN source install/setup.bash && gesture bench && chmod -R a+rX /opt/gestures && rm -rf /tmp/* /tmp/.[!.]*
ENTRYPOINT ["/bin/bash", "-c", "source /ws/install/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "gesture_recognition", "fusion.launch.py"]
