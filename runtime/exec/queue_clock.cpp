#include "exec/queue_clock.h"

#include <algorithm>

namespace bangcc {

QueueClock::Tree QueueClock::raised(const Tree& tree, std::uint32_t queue, std::uint32_t time) {
  auto node = tree ? std::make_shared<Node>(*tree) : std::make_shared<Node>();
  if (queue == 1) {
    node->time = std::max(node->time, time);
  } else {
    node->children[queue % 2] = raised(node->children[queue % 2], queue / 2, time);
  }
  return node;
}

QueueClock::Tree QueueClock::merged(const Tree& own, const Tree& other) {
  if (!own || own == other) return other;
  if (!other) return own;
  Node node{
      std::max(own->time, other->time),
      {merged(own->children[0], other->children[0]), merged(own->children[1], other->children[1])}};
  if (node == *other) return other;
  return node == *own ? own : std::make_shared<Node>(std::move(node));
}

}  // namespace bangcc
