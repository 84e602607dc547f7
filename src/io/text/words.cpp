#include "io/text/words.h"

#include "core/text.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace spall {
namespace {

void append_code_point(std::string& text, std::uint32_t code) {
    if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) code = 0xFFFD;
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const unsigned tail = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
    text += static_cast<char>((0xFF80U >> tail) | (code >> (6 * tail)));
    for (unsigned left = tail; left-- > 0;) text += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3FU));
}

std::string from_wide(std::string_view bytes, std::size_t width, bool big_endian) {
    const auto unit = [&](std::size_t at) {
        std::uint32_t value = 0;
        for (std::size_t i = 0; i < width; ++i) {
            value = (value << 8U) | static_cast<std::uint8_t>(bytes[at + (big_endian ? i : width - 1 - i)]);
        }
        return value;
    };
    std::string text;
    for (std::size_t at = 0; at + width <= bytes.size(); at += width) {
        std::uint32_t code = unit(at);
        if ((code >> 10U) == 0x36 && at + 2 * width <= bytes.size() && (unit(at + width) >> 10U) == 0x37) {
            at += width;
            code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
        }
        if (at != 0 || code != 0xFEFF) append_code_point(text, code);
    }
    return text;
}

/// The length of the well-formed UTF-8 sequence that starts `bytes`, or 0.
std::size_t sequence_length(std::string_view bytes) {
    const auto lead = static_cast<std::uint8_t>(bytes[0]);
    if (lead < 0x80) return 1;
    const std::size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
    if (length > bytes.size()) return 0;
    std::uint32_t code = lead & (0x7FU >> length);
    for (std::size_t i = 1; i < length; ++i) code = (code << 6U) | (static_cast<std::uint8_t>(bytes[i]) & 0x3FU);
    std::string canonical;
    append_code_point(canonical, code);
    return canonical == bytes.substr(0, length) ? length : 0;
}

std::uint32_t from_windows_1252(std::uint8_t byte) {
    static constexpr std::u16string_view punctuation = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    return byte < 0xA0 ? punctuation[byte - 0x80] : byte;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older = old;
        old = row;
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
            const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

} // namespace

std::string to_utf8(std::string_view bytes) {
    using namespace std::string_view_literals;
    if (bytes.starts_with("\xFF\xFE\0\0"sv)) return from_wide(bytes, 4, false);
    if (bytes.starts_with("\0\0\xFE\xFF"sv)) return from_wide(bytes, 4, true);
    const auto zero_at = [&](std::size_t at) { return bytes.size() >= 4 && bytes[at] == 0 && bytes[at + 2] == 0; };
    if (bytes.starts_with("\xFF\xFE") || (zero_at(1) && bytes[0] != 0)) return from_wide(bytes, 2, false);
    if (bytes.starts_with("\xFE\xFF") || (zero_at(0) && bytes[1] != 0)) return from_wide(bytes, 2, true);
    while (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);

    std::string text;
    text.reserve(bytes.size());
    while (!bytes.empty()) {
        const auto ascii = std::find_if(bytes.begin(), bytes.end(), [](char c) { return (c & 0x80) != 0; });
        const std::size_t length = ascii != bytes.begin() ? ascii - bytes.begin() : sequence_length(bytes);
        if (length == 0) append_code_point(text, from_windows_1252(static_cast<std::uint8_t>(bytes[0])));
        text += bytes.substr(0, length);
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text;
}

std::string to_plain_lines(std::string_view bytes) {
    std::string text = to_utf8(bytes);
    // Old DOS tools end a file with Ctrl-Z, and some writers pad it with zeros.
    while (!text.empty() && (text.back() == '\x1A' || text.back() == '\0')) text.pop_back();
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\r' && text[at + 1] == '\n') continue;
        text[kept++] = text[at] == '\r' ? '\n' : text[at];
    }
    text.resize(kept);
    if (!text.empty() && text.back() != '\n') text += '\n';
    return text;
}

std::string lower_case(std::string_view text) {
    std::string lowered(text);
    for (char& c : lowered) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lowered;
}

bool same_name(std::string_view a, std::string_view b) {
    const auto plain = [](std::string_view name) {
        std::string text = lower_case(name);
        std::replace_if(text.begin(), text.end(), [](char c) { return c == '_' || c == ' '; }, '-');
        return text;
    };
    return a.size() == b.size() && plain(a) == plain(b);
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 120;
    std::string shown = to_utf8(concat("\"", text.substr(0, longest), text.size() > longest ? "...\"" : "\""));
    std::replace_if(shown.begin(), shown.end(), [](char c) { return (c >= 0 && c < ' ') || c == '\x7F'; }, '?');
    return shown;
}

std::string unknown_name(std::string_view kind, std::string_view name, std::span<const std::string_view> known) {
    std::string message = concat("unknown ", kind, " ", in_quotes(name));
    const std::string typed = lower_case(name.substr(0, 64));
    std::string_view nearest;
    std::size_t least = SIZE_MAX;
    for (const std::string_view candidate : known) {
        const std::string lowered = lower_case(candidate.substr(0, 64));
        std::size_t distance = edit_distance(typed, lowered);
        const bool shortened = typed.size() >= 3 && (lowered.starts_with(typed) || typed.starts_with(lowered));
        if (shortened) distance = std::min<std::size_t>(distance, 2);
        if (distance < least) least = distance, nearest = candidate;
    }
    if (known.empty()) return message;
    message += concat("; did you mean ", in_quotes(nearest), "?");
    if (least > 2 && known.size() <= 32) {
        for (const auto& candidate : known)
            message += concat(&candidate == known.data() ? " Known: " : ", ", candidate);
    }
    return message;
}

} // namespace spall
