# One element or part. Metres, in the frame that the reply's header names.

string label
float64 score                       # 0 to 1. It ranks segments; it is no calibrated probability.
geometry_msgs/Point center
geometry_msgs/Vector3 approach      # Unit vector into the surface that the segment is mounted on.
builtin_interfaces/Time last_seen   # On the camera's clock.
uint32 views                        # Keyframes that support it.
uint32 point_count
sensor_msgs/PointCloud2[<=1] cloud  # x, y, z and rgb. Present if the request set `include_points`.
