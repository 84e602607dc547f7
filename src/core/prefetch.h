// Asks for memory ahead of a loop that reaches it in no order that the processor can foresee.
#pragma once

#include <cstddef>

namespace spall {

template <class T> void prefetch([[maybe_unused]] const T& item, [[maybe_unused]] std::size_t bytes = sizeof(T)) {
#if defined(__GNUC__)
    constexpr std::size_t line = 64;
    const auto* first = reinterpret_cast<const char*>(&item);
    for (std::size_t offset = 0; offset < bytes; offset += line) __builtin_prefetch(first + offset);
    __builtin_prefetch(first + bytes - 1);
#endif
}

/// How many iterations ahead to ask.
inline constexpr std::size_t prefetch_distance = 8;

} // namespace spall
