"""The nodes and their message conversions. Nothing outside this package imports rclpy."""
