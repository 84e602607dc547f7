// What saves, break logs and encoded files are handed over as.
#pragma once

#include <cstdint>
#include <vector>

namespace spall {

using Bytes = std::vector<std::uint8_t>;

} // namespace spall
