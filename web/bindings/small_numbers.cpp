// libc++ prints doubles to a given precision with 100 KB of tables that do not compress. These give the same text.
#ifdef __wasm__
#include <charconv>
#include <cstdint>
#include <cstdio>

namespace {

std::to_chars_result printed(char* first, char* last, const char* format, std::uint32_t precision, double value) {
    const int length = std::snprintf(first, last - first, format, static_cast<int>(precision), value);
    if (length >= last - first) return {last, std::errc::value_too_large};
    return {first + length, {}};
}

} // namespace

// ../CMakeLists.txt has the linker call these in place of the library's.
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#define SPALL_REPLACES(symbol) extern "C" std::to_chars_result __wrap_##symbol
SPALL_REPLACES(_ZNSt3__220__d2fixed_buffered_nEPcS0_dj)(char* first, char* last, double value,
                                                        std::uint32_t precision) {
    return printed(first, last, "%.*f", precision, value);
}
SPALL_REPLACES(_ZNSt3__218__d2exp_buffered_nEPcS0_dj)(char* first, char* last, double value, std::uint32_t precision) {
    return printed(first, last, "%.*e", precision, value);
}
#endif
