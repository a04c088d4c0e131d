cmake_minimum_required(VERSION 3.16)
project(cpp_listener)

find_package(ament_cmake REQUIRED)
find_package(gesture_recognition REQUIRED)
find_package(rclcpp REQUIRED)

add_executable(listener listener.cpp)
target_link_libraries(listener rclcpp::rclcpp ${gesture_recognition_TARGETS})
install(TARGETS listener DESTINATION lib/${PROJECT_NAME})

ament_package()
