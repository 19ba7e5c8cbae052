# robot.launch.yaml, with a simulator in the place of the robot and its camera driver.
# An empty argument stands for its default.
launch:
- arg: {name: robot, default: "spot", description: "A profile in config/robots, or a file."}
- arg: {name: camera, default: "realsense", description: "realsense, zed, orbbec or oak."}
- arg: {name: scene, default: "", description: "house:SEED or a .glb file."}
- arg: {name: start, default: "", description: "x y z yaw in the map frame; by default a random place."}
- arg: {name: seed, default: "", description: "Decides the noise and a random start."}
- arg: {name: speed, default: "", description: "Simulated seconds in one real second."}
- arg: {name: scale, default: "", description: "The images' size, as a share of the driver's."}
- arg: {name: rate, default: "", description: "Images in one simulated second."}
- arg: {name: best_effort, default: "", description: "true publishes the images without reliability."}
- arg: {name: refuse_stair_mode, default: "", description: "true makes the base refuse stair mode."}
- arg: {name: namespace, default: "/", description: "For the simulator and the navigator."}
- arg: {name: method, default: "", description: "A preset in config/methods."}
- arg: {name: perception, default: "", description: "neural or truth."}
- arg: {name: models, default: "", description: "A model set in config/models, or a file."}
- arg: {name: config, default: "", description: "A YAML file of settings, over all the others."}
- arg: {name: map, default: "", description: "A map file: loaded if it exists, and saved to."}
- arg: {name: save_period, default: "", description: "Seconds between two saves of that map."}
- arg: {name: rviz, default: "false", description: "true opens the shipped RViz view."}
- arg: {name: use_sim_time, default: "true", description: "The nodes follow the simulator's clock."}
- arg: {name: domain, default: "70", description: "The ROS domain. crossnav launch picks a free one."}

# Nothing leaves this machine, so a simulated run cannot drive a real robot.
- set_env: {name: ROS_DOMAIN_ID, value: $(var domain)}
- set_env: {name: RMW_IMPLEMENTATION, value: rmw_fastrtps_cpp}
- set_env: {name: FASTRTPS_DEFAULT_PROFILES_FILE, value: $(find-pkg-share lifelong_crossnav)/config/loopback.xml}
- set_env: {name: ROS_AUTOMATIC_DISCOVERY_RANGE, value: SYSTEM_DEFAULT}

- include:
    file: $(find-pkg-share lifelong_crossnav)/launch/robot.launch.yaml
    arg:
    - {name: robot, value: $(var robot)}
    - {name: camera, value: $(var camera)}

- node:
    pkg: lifelong_crossnav
    exec: robot_simulator
    namespace: $(var namespace)
    output: screen
    on_exit: shutdown
    param:
    - {name: robot, value: $(var robot), type: str}
    - {name: camera, value: $(var camera), type: str}
    - {name: scene, value: $(var scene), type: str}
    - {name: start, value: $(var start), type: str}
    - {name: seed, value: $(var seed), type: str}
    - {name: speed, value: $(var speed), type: str}
    - {name: scale, value: $(var scale), type: str}
    - {name: rate, value: $(var rate), type: str}
    - {name: best_effort, value: $(var best_effort), type: str}
    - {name: refuse_stair_mode, value: $(var refuse_stair_mode), type: str}
    - {name: perception, value: $(var perception), type: str}
    - {name: config, value: $(var config), type: str}
