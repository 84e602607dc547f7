#include "io/usd/usda_text.h"

#include "text/words.h"

namespace spall::usd {

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char c : to_utf8(text)) {
        const auto byte = static_cast<std::uint8_t>(c);
        if (byte < ' ') {
            literal += concat("\\0", byte / 8, byte % 8);
            continue;
        }
        if (c == '"' || c == '\\') literal += '\\';
        literal += c;
    }
    return literal + '"';
}

std::string identifier(std::string_view name) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    std::string safe = name.empty() || is_digit(name[0]) ? "_" : "";
    for (const char c : name) safe += is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ? c : '_';
    return safe;
}

std::string real(float value) { return std::isfinite(value) ? to_json(value) : "0"; }

std::string tuple(std::span<const float> values) {
    std::string text;
    for (const float value : values) text.append(text.empty() ? "" : ",").append(real(value));
    return values.size() == 1 ? text : concat("(", text, ")");
}

std::string tuples(std::span<const float> values, std::size_t width) {
    std::string text = "[";
    for (std::size_t i = 0; i < values.size(); i += width)
        text.append(i > 0 ? "," : "").append(tuple(values.subspan(i, width)));
    return text + ']';
}

} // namespace spall::usd
