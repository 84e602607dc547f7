#include "text/words.h"

#include "core/text.h"
#include "text/decoding.h"

#include <algorithm>
#include <numeric>

namespace spall {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// What a byte order mark says, or else the zeros that ASCII has in UTF-16.
const char* encoding_of(std::string_view bytes) {
    using namespace std::string_view_literals;
    if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
    if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
    const auto zero_at = [&](std::size_t at) { return bytes.size() >= 4 && bytes[at] == 0 && bytes[at + 2] == 0; };
    if (bytes.starts_with("\xFF\xFE") || (zero_at(1) && bytes[0] != 0)) return "UTF-16LE";
    if (bytes.starts_with("\xFE\xFF") || (zero_at(0) && bytes[1] != 0)) return "UTF-16BE";
    return "UTF-8";
}

bool is_ascii(std::string_view bytes) {
    return std::ranges::all_of(bytes, [](unsigned char c) { return c > 0 && c < 0x80; });
}

/// Line by line, since an exporter may write its own notice in Windows-1252, and the user's names in UTF-8.
std::string from_mixed_lines(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const std::string_view line = bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
        const Decoded decoded = is_ascii(line) ? Decoded{std::string(line)} : decode_text(line, "UTF-8");
        text += decoded.is_valid ? decoded.text : decode_text(line, "WINDOWS-1252").text;
        bytes.remove_prefix(line.size());
    }
    return text;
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
    if (is_ascii(bytes)) return std::string(bytes);
    const char* encoding = encoding_of(bytes);
    while (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
    Decoded decoded = decode_text(bytes, encoding);
    if (!decoded.is_valid && encoding == std::string_view("UTF-8")) return from_mixed_lines(bytes);
    if (decoded.text.starts_with(byte_order_mark)) decoded.text.erase(0, byte_order_mark.size());
    return std::move(decoded.text);
}

std::string to_plain_lines(std::string_view bytes) {
    std::string text = to_utf8(bytes);
    // Old DOS tools end a file with Ctrl-Z, and some writers pad it with zeros.
    const std::size_t last = text.find_last_not_of(std::string_view("\x1A\0\r\n", 4)) + 1;
    text.resize(std::min(text.find_first_of(std::string_view("\x1A\0", 2), last), text.size()));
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
    std::size_t longest = 120;
    // Not within a character of UTF-8, which has up to four bytes.
    while (longest > 117 && longest < text.size() && (text[longest] & 0xC0) == 0x80) --longest;
    std::string shown = to_utf8(concat("\"", text.substr(0, longest), text.size() > longest ? "...\"" : "\""));
    std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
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
    if (least > 2 && known.size() <= 64) {
        for (const auto& candidate : known)
            message += concat(&candidate == known.data() ? " Known: " : ", ", candidate);
    }
    return message;
}

} // namespace spall
