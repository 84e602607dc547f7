// Puts binary files together.
#pragma once

#include <spall/bytes.h>

#include <span>

namespace spall {

inline void append_bytes(Bytes& file, std::span<const std::uint8_t> bytes) {
    file.insert(file.end(), bytes.begin(), bytes.end());
}

/// Each as `size` bytes, the lowest first.
inline void append_words(Bytes& file, unsigned size, std::initializer_list<std::uint64_t> words) {
    for (const std::uint64_t word : words) {
        for (unsigned byte = 0; byte < size; ++byte) file.push_back(static_cast<std::uint8_t>(word >> (8 * byte)));
    }
}

} // namespace spall
