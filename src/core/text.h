// Builds messages without streams, which are large in WebAssembly.
#pragma once

#include <array>
#include <cstdio>
#include <string>
#include <string_view>
#include <type_traits>

namespace spall {

template <class Part> void append_text(std::string& text, const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
        std::array<char, 32> digits{};
        std::snprintf(digits.data(), digits.size(), "%.6g", static_cast<double>(part));
        text += digits.data();
    } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
        text += std::to_string(part);
    } else {
        text += part;
    }
}

/// Joins strings and numbers.
template <class... Parts> std::string concat(const Parts&... parts) {
    std::string text;
    (append_text(text, parts), ...);
    return text;
}

} // namespace spall
