# RViz with the shipped view, on the caller's ROS domain.
launch:
- arg: {name: namespace, default: "/", description: "The graph's namespace."}
- arg: {name: tf, default: "tf", description: "The TF topic; /tf if it is outside the namespace."}
- arg: {name: use_sim_time, default: "false", description: "true follows /clock."}
- node:
    pkg: rviz2
    exec: rviz2
    namespace: $(var namespace)
    output: screen
    args: -d $(find-pkg-share lifelong_crossnav)/config/crossnav.rviz
    remap:
    - {from: /tf, to: $(var tf)}
    - {from: /tf_static, to: $(var tf)_static}
    param:
    - {name: use_sim_time, value: $(var use_sim_time), type: bool}
