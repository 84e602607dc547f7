// The syntax of USD's text format.
#pragma once

#include "core/text.h"
#include "text/json_writer.h"

#include <span>

namespace spall::usd {

/// In quotes, with all that could end it escaped.
std::string string_literal(std::string_view text);
/// A prim's name: ASCII letters, digits and underscores, with no digit first.
std::string identifier(std::string_view name);

std::string real(float value);
/// One number, or several in brackets.
std::string tuple(std::span<const float> values);
/// Of tuples of `width` numbers each.
std::string tuples(std::span<const float> values, std::size_t width);

class Layer {
public:
    template <class... Parts> void line(const Parts&... parts) {
        text_.append(2 * depth_, ' ');
        (append_text(text_, parts), ...);
        text_ += '\n';
    }
    /// Such as a prim, or an attribute's time samples.
    template <class... Parts> void open(const Parts&... parts) {
        line(parts..., " {");
        ++depth_;
    }
    void close() {
        --depth_;
        line("}");
    }
    const std::string& text() const { return text_; }

private:
    std::string text_;
    std::size_t depth_ = 0;
};

} // namespace spall::usd
