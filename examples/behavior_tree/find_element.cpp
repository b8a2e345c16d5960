// A BehaviorTree.ROS2 plugin for the functional_segment action. Never compiled or run.
// Build it as a shared library against behaviortree_ros2 and find3d_ros, with BT_PLUGIN_EXPORT defined.

#include <behaviortree_ros2/bt_action_node.hpp>
#include <behaviortree_ros2/plugins.hpp>
#include <find3d_ros/action/functional_segment.hpp>
#include <geometry_msgs/msg/pose_stamped.hpp>

using geometry_msgs::msg::PoseStamped;

class FindElement : public BT::RosActionNode<find3d_ros::action::FunctionalSegment>
{
public:
  using RosActionNode::RosActionNode;

  static BT::PortsList providedPorts()
  {
    return providedBasicPorts({
      BT::InputPort<std::string>("task"),
      BT::InputPort<double>("max_age", 0.0, "Seconds since it was last seen; 0 for any"),
      BT::InputPort<double>("timeout", 60.0, "Seconds"),
      BT::OutputPort<PoseStamped>("contact"),
      BT::OutputPort<std::string>("motion"),
      BT::OutputPort<int>("error_code"),
    });
  }

  bool setGoal(Goal & goal) override
  {
    return getInput("task", goal.task) && getInput("max_age", goal.max_age) &&
           getInput("timeout", goal.timeout);
  }

  // Only error code 0 comes here, so there is a segment. Every other code aborts the goal.
  BT::NodeStatus onResultReceived(const WrappedResult & wrapped) override
  {
    const auto & best = wrapped.result->segments.front();
    PoseStamped contact;
    contact.header = wrapped.result->header;
    contact.pose = best.pose;
    setOutput("contact", contact);
    setOutput("motion", best.motion.kind);
    setOutput("error_code", 0);
    return BT::NodeStatus::SUCCESS;
  }

  BT::NodeStatus onFailure(BT::ActionNodeErrorCode, const std::optional<WrappedResult> & wrapped) override
  {
    setOutput("error_code", wrapped && wrapped->result ? int{wrapped->result->error_code} : -1);
    return BT::NodeStatus::FAILURE;
  }
};

CreateRosNodePlugin(FindElement, "FindElement");
