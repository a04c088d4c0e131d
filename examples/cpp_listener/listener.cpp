#include <gesture_recognition/msg/gesture.hpp>
#include <rclcpp/rclcpp.hpp>

using gesture_recognition::msg::Gesture;

int main(int argc, char ** argv)
{
  rclcpp::init(argc, argv);
  auto node = std::make_shared<rclcpp::Node>("listener");
  auto subscription = node->create_subscription<Gesture>(
    "gesture", 10, [&node](const Gesture & gesture) {
      if (gesture.label == Gesture::SWIPE_RIGHT) {
        RCLCPP_INFO(node->get_logger(), "Next, please (%.2f)", gesture.confidence);
      }
    });
  rclcpp::spin(node);
  rclcpp::shutdown();
}
