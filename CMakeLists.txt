cmake_minimum_required(VERSION 3.16)
project(gesture_recognition)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)

ament_export_dependencies(rosidl_default_runtime)

# For a machine that only subscribes. package.xml reads the same variable, so that rosdep skips the rest too.
if("$ENV{GESTURE_MESSAGES_ONLY}" STREQUAL "1")
  ament_package()
  return()
endif()

# rosidl owns the Python package of this name and its __init__.py, so our modules go in beside it.
ament_get_python_install_dir(python_dir)
file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_NAME}/*)
list(FILTER sources EXCLUDE REGEX "__pycache__|^${PROJECT_NAME}/__init__.py$")
foreach(source ${sources})
  get_filename_component(folder ${source} DIRECTORY)
  install(FILES ${source} DESTINATION ${python_dir}/${folder})
endforeach()
# For reading bags that embed no definitions; setup.py puts them in the same place.
install(FILES ${messages} DESTINATION ${python_dir}/${PROJECT_NAME}/definitions)

function(install_executable name module)
  configure_file(resource/executable.in executables/${name} @ONLY)
  foreach(destination lib/${PROJECT_NAME} ${ARGN})
    install(PROGRAMS ${PROJECT_BINARY_DIR}/executables/${name} DESTINATION ${destination})
  endforeach()
endfunction()

install_executable(gesture cli.main bin)
foreach(node fusion hand_tracker gesture_recognizer camera_player gesture_printer
    robot_commander mqtt_bridge key_presser rviz)
  install_executable(${node} nodes.${node})
endforeach()

install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  # Run from the build folder: in the checkout, our package would hide the generated messages.
  ament_add_pytest_test(pytest test TIMEOUT 900 WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

ament_package()
