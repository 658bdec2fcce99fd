#pragma once

#include "exec/observer.h"

namespace bangcc {

// It follows the tasks of a launch that has a LaunchProfile attached.
std::unique_ptr<Observer> makeTaskProfile();

}  // namespace bangcc
