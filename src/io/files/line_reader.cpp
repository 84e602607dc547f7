#include "io/files/line_reader.h"

#include "text/limits.h"
#include "text/numbers.h"
#include "text/words.h"

#include <algorithm>
#include <cmath>

namespace spall {
namespace {

/// The length of the blank that starts `text`. Text pasted from a page may have no-break spaces.
std::size_t blank_length(std::string_view text) {
    if (text[0] == ' ' || text[0] == '\t' || text[0] == '\f') return 1;
    return text.starts_with("\xC2\xA0") ? 2 : 0;
}

} // namespace

std::optional<double> to_number(std::string_view word) {
    double value = 0;
    const std::errc fault = parse_number(word, value);
    if (fault == std::errc::result_out_of_range) return word.find('-', 1) != std::string_view::npos ? 0 : unlimited;
    return fault == std::errc{} ? std::optional(value) : std::nullopt;
}

bool LineReader::next() {
    words_.clear();
    for (bool continued = false; (words_.empty() || continued) && !rest_.empty();) {
        std::string_view line = rest_.substr(0, rest_.find('\n'));
        rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
        ++line_;
        if (words_.empty()) line_start_ = line.data();
        continued = line.ends_with('\\');
        if (continued) line.remove_suffix(1);
        line_end_ = line.data() + line.size();
        while (!line.empty() && line[0] != comment_) {
            std::size_t length = 0;
            const auto at_comment = [&] {
                return line[length] == comment_ && line[length - 1] >= '0' && line[length - 1] <= '9';
            };
            while (length < line.size() && blank_length(line.substr(length)) == 0 && !at_comment()) ++length;
            if (length > 0) words_.push_back(line.substr(0, length));
            line.remove_prefix(length > 0 ? length : blank_length(line));
        }
        continued = continued && line.empty();
    }
    return !words_.empty();
}

std::string_view LineReader::words_from(std::size_t first) const {
    if (first >= words_.size()) return {};
    return {words_[first].data(), words_.back().data() + words_.back().size()};
}

std::string_view LineReader::name_from(std::size_t first) const {
    const std::string_view before = words_[first - 1];
    std::string_view name(before.data() + before.size(), line_end_);
    name.remove_prefix(name.rfind('\n') + 1);
    for (const char blank : {' ', '\t'}) name = name.substr(0, name.find(std::string{blank, comment_, ' '}));
    while (!name.empty() && blank_length(name) > 0) name.remove_prefix(blank_length(name));
    name = name.substr(0, name.find_last_not_of(" \t") + 1);
    return name.size() > 2 && name.starts_with('"') && name.ends_with('"') ? name.substr(1, name.size() - 2) : name;
}

double LineReader::attribute(std::string_view word) const {
    if (const auto value = to_number(word)) return *value;
    // Such as Microsoft's "-1.#IND00" and "-nan(ind)".
    if (word.find(".#") != std::string_view::npos || lower_case(word).find("nan") < 2) return NAN;
    fail(in_quotes(word), " is not a number",
         word.find(',') != std::string_view::npos ? "; decimals take a point" : "");
}

double LineReader::number(std::string_view word) const {
    const double value = attribute(word);
    if (!std::isfinite(value)) fail(in_quotes(word), " is not a finite number");
    if (std::abs(value) > input_limits::coordinate) fail(word, " is beyond the limit of ±", input_limits::coordinate);
    return value;
}

Vec3 LineReader::point(std::size_t first) const {
    Vec3 point;
    for (std::size_t i = 0; i < 3; ++i) {
        if (first + i == words_.size()) fail(in_quotes(words_[first - 1]), " needs 3 numbers, not ", i);
        point[static_cast<int>(i)] = number(words_[first + i]);
    }
    return point;
}

long long LineReader::whole(std::string_view word) const {
    long long value = 0;
    if (parse_number(word, value) != std::errc{}) fail(in_quotes(word), " is not a whole number");
    return value;
}

} // namespace spall
