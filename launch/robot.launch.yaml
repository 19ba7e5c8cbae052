# The six stages and the motion guard, beside a robot's own drivers and localisation.
# Nothing moves until a goal arrives. An empty argument stands for its default.
launch:
- arg: {name: robot, description: "A profile in config/robots, or a file."}
- arg: {name: camera, description: "A preset in config/cameras, or a file."}
- arg: {name: namespace, default: "/", description: "The robot's namespace."}
- arg: {name: cmd_vel, default: "cmd_vel", description: "The topic that the base listens to."}
- arg: {name: stair_mode, default: "stair_mode", description: "The base's std_srvs/SetBool service."}
- arg: {name: tf, default: "tf", description: "The TF topic; /tf if it is outside the namespace."}
- arg: {name: use_sim_time, default: "false", description: "true follows /clock."}
- arg: {name: method, default: "", description: "A preset in config/methods."}
- arg: {name: perception, default: "", description: "neural, or truth in a simulator."}
- arg: {name: models, default: "", description: "A model set in config/models, or a file."}
- arg: {name: config, default: "", description: "A YAML file of settings, over all the others."}
- arg: {name: map, default: "", description: "A map file: loaded if it exists, and saved to."}
- arg: {name: save_period, default: "", description: "Seconds between two saves of that map."}
- arg: {name: rviz, default: "false", description: "true opens the shipped RViz view."}

# Idle BLAS and OpenMP threads spin, and would take the cores from the other nodes.
- set_env: {name: OMP_WAIT_POLICY, value: PASSIVE}
- set_env: {name: OPENBLAS_NUM_THREADS, value: "1"}

- include: {file: $(find-pkg-share lifelong_crossnav)/launch/rviz.launch.yaml, if: $(var rviz)}

- node: &stage
    pkg: lifelong_crossnav
    exec: semantic_memory
    namespace: $(var namespace)
    output: screen
    respawn: "true"
    respawn_delay: 1.0
    remap:
    - {from: cmd_vel, to: $(var cmd_vel)}
    - {from: stair_mode, to: $(var stair_mode)}
    - {from: tf, to: $(var tf)}
    - {from: tf_static, to: $(var tf)_static}
    param:
    - {name: use_sim_time, value: $(var use_sim_time), type: bool}
    - {name: robot, value: $(var robot), type: str}
    - {name: camera, value: $(var camera), type: str}
    - {name: method, value: $(var method), type: str}
    - {name: config, value: $(var config), type: str}
    - {name: map, value: $(var map), type: str}
    - {name: save_period, value: $(var save_period), type: str}
    - {name: perception.source, value: $(var perception), type: str}
    - {name: perception.models, value: $(var models), type: str}
- node: {<<: *stage, exec: rgbd_ingest}
- node: {<<: *stage, exec: voxel_mapping}
- node: {<<: *stage, exec: stair_perception}
- node: {<<: *stage, exec: navigation_policy}
- node: {<<: *stage, exec: planner}
- node: {<<: *stage, exec: motion_guard}
