# For a MoveIt configuration package: the octomap takes obstacle_cloud, and no raw camera cloud, which would
# put the target back. Never run with MoveIt. Set move_group's octomap_resolution to obstacles.spacing.
sensors:
  - find3d
find3d:
  sensor_plugin: occupancy_map_monitor/PointCloudOctomapUpdater
  point_cloud_topic: /obstacle_cloud
  max_range: 3.0
  point_subsample: 1
  padding_offset: 0.03
  padding_scale: 1.0
  max_update_rate: 0.0
  filtered_cloud_topic: filtered_obstacle_cloud
