#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

namespace bangcc {

// A vector clock with a number for each queue. Copies share their parts, and merging skips what is
// shared, so thousands of queues cost little more than a few.
class QueueClock {
 public:
  // Queues are numbered from 1.
  std::uint32_t of(std::uint32_t queue) const {
    const Node* node = root_.get();
    for (; node != nullptr && queue > 1; queue /= 2) node = node->children[queue % 2].get();
    return node == nullptr ? 0 : node->time;
  }
  void raise(std::uint32_t queue, std::uint32_t time) { root_ = raised(root_, queue, time); }
  void merge(const QueueClock& other) { root_ = merged(root_, other.root_); }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  // The bits of a queue's number, from the lowest, are the path to it.
  struct Node {
    std::uint32_t time = 0;
    std::array<Tree, 2> children;

    bool operator==(const Node&) const = default;
  };

  static Tree raised(const Tree& tree, std::uint32_t queue, std::uint32_t time) {
    auto node = tree ? std::make_shared<Node>(*tree) : std::make_shared<Node>();
    if (queue == 1) {
      node->time = std::max(node->time, time);
    } else {
      node->children[queue % 2] = raised(node->children[queue % 2], queue / 2, time);
    }
    return node;
  }
  static Tree merged(const Tree& own, const Tree& other) {
    if (!own || own == other) return other;
    if (!other) return own;
    Node node{std::max(own->time, other->time),
              {merged(own->children[0], other->children[0]),
               merged(own->children[1], other->children[1])}};
    if (node == *other) return other;
    return node == *own ? own : std::make_shared<Node>(std::move(node));
  }

  Tree root_;
};

}  // namespace bangcc
