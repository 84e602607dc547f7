// In place of native_decoding.cpp, since Windows has no iconv.
#include "text/decoding.h"

#include <windows.h>

#include <cstdint>

namespace spall {
namespace {

/// From UTF-16 or UTF-32. Half a character at the very end is padding.
std::wstring from_units(std::string_view bytes, std::size_t unit, bool is_big_endian) {
    std::wstring wide;
    for (; bytes.size() >= unit; bytes.remove_prefix(unit)) {
        std::uint32_t code = 0;
        for (std::size_t i = 0; i < unit; ++i)
            code = code << 8U | std::uint8_t(bytes[is_big_endian ? i : unit - 1 - i]);
        if (code <= 0xFFFF) {
            wide += wchar_t(code);
        } else if (code <= 0x10FFFF) {
            wide += {wchar_t(0xD7C0 + (code >> 10U)), wchar_t(0xDC00 + (code & 0x3FFU))};
        } else {
            wide += wchar_t(0xDC00); // Half a pair, which is as invalid.
        }
    }
    return wide;
}

} // namespace

Decoded decode_text(std::string_view bytes, const char* encoding) {
    const std::string_view name = encoding;
    Decoded decoded;
    std::wstring wide;
    if (name.starts_with("UTF-16") || name.starts_with("UTF-32")) {
        wide = from_units(bytes, name.starts_with("UTF-16") ? 2 : 4, name.ends_with("BE"));
    } else if (!bytes.empty()) {
        const UINT page = name == "UTF-8" ? CP_UTF8 : 1252;
        const int size = int(bytes.size());
        decoded.is_valid = MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, bytes.data(), size, nullptr, 0) > 0;
        wide.resize(bytes.size());
        wide.resize(std::size_t(MultiByteToWideChar(page, 0, bytes.data(), size, wide.data(), size)));
    }
    if (wide.empty()) return decoded;
    const auto narrow = [&](DWORD flags) {
        return WideCharToMultiByte(CP_UTF8, flags, wide.data(), int(wide.size()), decoded.text.data(),
                                   int(decoded.text.size()), nullptr, nullptr);
    };
    decoded.is_valid = decoded.is_valid && narrow(WC_ERR_INVALID_CHARS) > 0;
    decoded.text.resize(std::size_t(narrow(0)));
    narrow(0);
    return decoded;
}

} // namespace spall
