cmake_minimum_required(VERSION 3.20)
project(lifelong_crossnav)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_packages builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ${message_packages})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})

# Installs a script that calls the main() of a Python module.
function(install_executable name module destination)
  configure_file(cmake/executable.py.in "executables/${name}" @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/executables/${name}" DESTINATION "${destination}")
endfunction()

foreach(node rgbd_ingest voxel_mapping stair_perception semantic_memory navigation_policy planner
    motion_guard)
  install_executable(${node} crossnav_ros.nodes.${node} lib/${PROJECT_NAME})
endforeach()
install_executable(habitat_bridge crossnav_bridge.node lib/${PROJECT_NAME})
install_executable(robot_simulator crossnav_bridge.robot.node lib/${PROJECT_NAME})

if(NOT PIP_BUILD)  # setuptools installs these itself
  foreach(folder src/crossnav src/crossnav_cli src/crossnav_ros bridge/crossnav_bridge)
    get_filename_component(name ${folder} NAME)
    ament_python_install_package(${name} PACKAGE_DIR ${folder})
  endforeach()
  install_executable(crossnav crossnav_cli.main bin)
endif()

install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})
ament_export_dependencies(rosidl_default_runtime)
ament_package()
