#pragma once

namespace bangcc {

void destroyAllNotifiers();

}  // namespace bangcc
