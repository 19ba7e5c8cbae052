# The six stages and a simulator. With episodes:= it exits when they are done.
# An empty argument stands for its default.
launch:
- arg: {name: episodes, default: "", description: "An episode file, or a folder of them."}
- arg: {name: out, default: "", description: "The folder for the episodes' results."}
- arg: {name: scene, default: "", description: "Instead of episodes: a scene to open for crossnav find."}
- arg: {name: scenes, default: "", description: "The folder of scenes; by default the episodes'."}
- arg: {name: sim, default: "", description: "The simulator: embedded or habitat."}
- arg: {name: habitat_python, default: "", description: "An interpreter that has habitat-sim."}
- arg: {name: cross_floor_ids, default: "", description: "A text file with the cross-floor episodes' ids."}
- arg: {name: goals, default: "", description: "ObjectNav files with the viewpoints that the episodes lack."}
- arg: {name: method, default: "", description: "A preset in config/methods."}
- arg: {name: perception, default: "", description: "neural or truth."}
- arg: {name: models, default: "", description: "A model set in config/models, or a file."}
- arg: {name: protocol, default: "", description: "A protocol in config/protocols, or a file."}
- arg: {name: config, default: "", description: "A YAML file of settings, over the method's."}
- arg: {name: limit, default: "", description: "Run only the first so many episodes."}
- arg: {name: record, default: "", description: "true leaves an animation and a picture of each episode."}
- arg: {name: rviz, default: "false", description: "true opens the shipped RViz view."}
- arg: {name: domain, default: "70", description: "The ROS domain. crossnav launch picks a free one."}

# Nothing leaves this machine, so a simulated run cannot drive a real robot.
- set_env: {name: ROS_DOMAIN_ID, value: $(var domain)}
- set_env: {name: RMW_IMPLEMENTATION, value: rmw_fastrtps_cpp}
- set_env: {name: FASTRTPS_DEFAULT_PROFILES_FILE, value: $(find-pkg-share lifelong_crossnav)/config/loopback.xml}
- set_env: {name: ROS_AUTOMATIC_DISCOVERY_RANGE, value: SYSTEM_DEFAULT}
# Idle BLAS and OpenMP threads spin, and would take the cores from the other nodes.
- set_env: {name: OMP_WAIT_POLICY, value: PASSIVE}
- set_env: {name: OPENBLAS_NUM_THREADS, value: "1"}

- include: {file: $(find-pkg-share lifelong_crossnav)/launch/rviz.launch.yaml, if: $(var rviz)}

- node: &stage
    pkg: lifelong_crossnav
    exec: semantic_memory
    output: screen
    on_exit: shutdown
    param:
    - {name: method, value: $(var method), type: str}
    - {name: config, value: $(var config), type: str}
    - {name: perception.source, value: $(var perception), type: str}
    - {name: perception.models, value: $(var models), type: str}
- node: {<<: *stage, exec: rgbd_ingest}
- node: {<<: *stage, exec: voxel_mapping}
- node: {<<: *stage, exec: stair_perception}
- node: {<<: *stage, exec: navigation_policy}
- node: {<<: *stage, exec: planner}

- node:
    <<: *stage
    exec: habitat_bridge
    param:
    - {name: episodes, value: $(var episodes), type: str}
    - {name: out, value: $(var out), type: str}
    - {name: scene, value: $(var scene), type: str}
    - {name: scenes, value: $(var scenes), type: str}
    - {name: sim, value: $(var sim), type: str}
    - {name: habitat_python, value: $(var habitat_python), type: str}
    - {name: cross_floor_ids, value: $(var cross_floor_ids), type: str}
    - {name: goals, value: $(var goals), type: str}
    - {name: method, value: $(var method), type: str}
    - {name: perception, value: $(var perception), type: str}
    - {name: models, value: $(var models), type: str}
    - {name: protocol, value: $(var protocol), type: str}
    - {name: config, value: $(var config), type: str}
    - {name: limit, value: $(var limit), type: str}
    - {name: record, value: $(var record), type: str}
