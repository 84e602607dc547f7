// Numbers from text, whatever the locale.
#pragma once

#include <charconv>
#include <string_view>

#ifdef _LIBCPP_VERSION
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>
#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif
#endif

namespace spall {

/// The whole of `word` must be the number.
template <class Number> std::errc parse_number(std::string_view word, Number& value) {
    if (word.starts_with('+')) word.remove_prefix(1);
    const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), value);
    return end == word.data() + word.size() ? fault : std::errc::invalid_argument;
}

#ifdef _LIBCPP_VERSION
/// Apple's libc++ has `from_chars` for doubles only from macOS 26.
inline std::errc parse_number(std::string_view word, double& value) {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", locale_t{});
    if (word.empty() || word.find_first_of("xX \t\n\v\f\r") != std::string_view::npos)
        return std::errc::invalid_argument;
    const std::string text(word);
    char* end = nullptr;
    errno = 0;
    value = strtod_l(text.c_str(), &end, plain);
    if (end != text.data() + text.size()) return std::errc::invalid_argument;
    return errno == ERANGE && (value == 0 || std::isinf(value)) ? std::errc::result_out_of_range : std::errc{};
}
#endif

} // namespace spall
