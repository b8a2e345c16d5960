# Every value here is the default. Copy the file, keep what you change, and launch with params_file:=.
# One section serves both nodes. Parameters are read at start-up.
/**:
  ros__parameters:
    # Configure and activate at start-up; false leaves that to a manager.
    autostart: true

    # ---- The scene node ----

    # A name per camera, which prefixes its parameters.
    cameras: ["camera"]
    # The fixed frame; empty for the pose topic's, or map with TF alone.
    world_frame: ""
    # Against gravity, in the fixed frame.
    up: [0.0, 0.0, 1.0]
    # Between updates of scene_cloud, in seconds.
    cloud_period: 2.0
    # The only folder that save_scene and load_scene can reach.
    scene_folder: "~/.ros/find3d"
    # Between saves for a restart to resume from, in seconds; 0 for none.
    autosave_period: 0.0

    # Edge of a cloud voxel, in metres.
    voxel_size: 0.01
    # What is nearer counts as the robot, in metres.
    min_depth: 0.25
    # Farther readings are ignored, in metres.
    max_depth: 5.0
    # Share of a frame that must be new, or seen anew, to make it a keyframe.
    min_novelty: 0.2
    # Withdraw what a later look shows to have moved.
    track_changes: true
    # Refuse frames whose poses and depth contradict each other.
    check_geometry: true
    # Between comparisons of one view with the scene, in seconds.
    change_period: 0.5
    # Cap on keyframes, their index and the cloud together, in MiB.
    max_memory_mb: 2048

    camera:
      # The driver whose topics and conventions apply. One of: generic, realsense, zed, orbbec, oak, kinect,
      # gazebo.
      preset: "generic"
      # Image or CompressedImage; empty for the preset's.
      color_topic: ""
      # Image or CompressedImage; empty for the preset's.
      depth_topic: ""
      # CameraInfo; empty for camera_info beside the image.
      color_info_topic: ""
      # CameraInfo; empty for camera_info beside the image.
      depth_info_topic: ""
      # Whether colour is rectified; auto looks for 'rect' in its topic. One of: auto, raw, rectified.
      color_geometry: "auto"
      # Whether depth is rectified; auto looks for 'rect' in its topic. One of: auto, raw, rectified.
      depth_geometry: "auto"
      # Depth units per metre; 0 takes 1000 for integers and 1 for floats.
      depth_scale: 0.0
      # Replaces the frame_id of both images, if the driver's is wrong.
      image_frame: ""
      # Axes of an image frame without 'optical' in its name: optical (z forward) or body (x forward). One
      # of: auto, optical, body.
      frame_axes: "auto"
      # PoseStamped or Odometry; empty for <camera name>/optical_pose if published, else TF.
      pose_topic: ""
      # The camera stands still and has no pose: its own frame is the world.
      fixed: false
      # The frame that those poses locate, or 'optical' for the colour camera's.
      pose_frame: ""
      # 'x y z qx qy qz qw': the optical frame in that frame, in place of TF.
      mount: ""
      # The frame whose jumps in the world frame the keyframes follow; empty for none.
      odom_frame: "odom"
      # The robot in TF: balls 'frame radius' and capsules 'frame frame radius', joined by ';'.
      exclude: ""
      # Largest gap between paired colour and depth stamps, in seconds.
      max_skew: 0.01
      # Longest gap to interpolate a moving pose across, in seconds.
      max_pose_gap: 0.5
      # Images that may wait for a partner or a pose.
      queue_size: 30
      # QoS of the subscriptions; auto follows the publisher. One of: auto, reliable, best_effort.
      reliability: "auto"

    # ---- The segmenter node ----

    # Requests that may wait their turn; more are answered BUSY.
    max_queue: 4
    # For a request that sets none, in seconds.
    timeout: 600.0

    obstacles:
      # Frame of obstacle_cloud, where its rays start; empty for the first camera's.
      frame: ""
      # Kept clear around the last answer, in metres.
      padding: 0.06
      # Farther points are left out, in metres from that frame.
      reach: 2.5
      # Between its points, in metres.
      spacing: 0.02
      # Between its messages, in seconds.
      period: 1.0

    models:
      # The set of models to use. One of: small, large, paper.
      profile: "small"
      # Torch device; auto takes CUDA when present.
      device: "auto"
      # On an x86 CPU without bfloat16, use 8-bit integers and not float32.
      int8: true
      # Hub name or folder of an OWL-ViT or OWLv2; empty for the profile's.
      detector: ""
      # Hub name, folder or .pth file of a SAM; empty for the profile's.
      segmenter: ""
      # Hub name or folder of an image-text model; empty for the profile's.
      embedder: ""
      # Hub name or folder of the panel network's DINOv2.
      backbone: "facebook/dinov2-small"
      # Name of the LLM that reads tasks; empty for the profile's.
      language_model: ""
      # URL of an OpenAI-compatible server that runs the LLM.
      language_server: ""
      # Name of the VLM that points and verifies; empty for the profile's.
      pointer: ""
      # URL of an OpenAI-compatible server that runs the VLM.
      pointer_server: ""
      # Limit on one request to a server, in seconds.
      server_timeout: 60.0

    query:
      # Ours, or the Fun3DU paper's. One of: default, paper.
      method: "default"
      # The greatest chance of being wrong that ok may have.
      max_risk: 0.15
      # Give an ok before all keyframes are indexed, once it has settled.
      stop_early: true
      # A file from `find3d calibrate`; empty for the one that ships.
      calibration: ""
      # View score: weight of the detector's confidence.
      confidence_weight: 0.5
      # View score: weight of an even spread in angle.
      angle_weight: 0.25
      # View score: weight of an even spread in radius.
      radius_weight: 0.25
      # Paper method: how many views are kept.
      paper_views: 50
      # Paper method: τ, the share of the peak vote.
      paper_threshold: 0.7
      # Paper method: a stage to leave out. One of: none, no_parsing, no_view_selection, no_vlm.
      paper_ablation: "none"

    parts:
      # auto is fused if the checkpoint loads, else views. One of: auto, find3d, views, fused.
      method: "auto"
      # Hub name, folder or file of Find3D's weights.
      checkpoint: "ziqima/find3d-checkpt0"
      # The SigLIP that Find3D was trained with.
      text_model: "google/siglip-base-patch16-224"
      # How Find3D is asked for a part.
      prompt: "{part} of a {object}"
      # How many objects keep their features.
      cached_objects: 8

    gripper:
      # The widest gap between the fingers, in metres.
      stroke: 0.08
      # From the palm to a fingertip, in metres.
      finger_length: 0.054
      # Of a finger, across its pad, in metres.
      finger_width: 0.018
      # Of a finger, along the way that it closes, in metres.
      finger_thickness: 0.01
      # Of the palm, along the way that the fingers close, in metres.
      palm_width: 0.2
      # Of the palm, across that, in metres.
      palm_thickness: 0.06
      # Of the palm, from the fingers back to the wrist, in metres.
      palm_length: 0.06
