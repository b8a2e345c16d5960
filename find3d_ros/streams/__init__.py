"""From camera and pose messages to posed frames, for live topics and bags alike.

Messages are duck-typed: rclpy's and those that `rosbags` reads both fit, and nothing here imports ROS.
"""
