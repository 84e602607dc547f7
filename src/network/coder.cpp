#include "network/coder.h"

#include "core/algebra.h"

#include <array>
#include <bit>

namespace spall::net {

void Coder::bits(std::uint64_t& value, unsigned count) {
    if (!reading_) {
        output_.resize((place_ + count + 7) / 8);
        for (unsigned i = 0; i < count; ++i, ++place_)
            output_[place_ / 8] |= static_cast<std::uint8_t>(((value >> i) & 1U) << (place_ % 8));
        return;
    }
    value = 0;
    if (place_ + count > 8 * input_.size()) fail();
    for (unsigned i = 0; i < count && !failed_; ++i, ++place_)
        value |= std::uint64_t{(input_[place_ / 8] >> (place_ % 8)) & 1U} << i;
}

void Coder::flag(bool& value) {
    std::uint64_t bit = value ? 1 : 0;
    bits(bit, 1);
    value = bit != 0;
}

void Coder::whole(std::uint64_t& value, unsigned order) {
    constexpr unsigned widest = 56;
    std::uint64_t shifted = value + (std::uint64_t{1} << order);
    unsigned width = order;
    for (bool more = true; more; width += more ? 1 : 0) {
        more = (shifted >> width) > 1;
        flag(more);
        if (width < widest) continue;
        fail();
        break;
    }
    bits(shifted, width);
    if (reading_) value = failed_ ? 0 : shifted + (std::uint64_t{1} << width) - (std::uint64_t{1} << order);
}

void Coder::whole(std::uint32_t& value, unsigned order) {
    std::uint64_t wide = value;
    whole(wide, order);
    if (wide > UINT32_MAX) fail();
    value = failed_ ? 0 : static_cast<std::uint32_t>(wide);
}

void Coder::real(double& value, double unit, unsigned order, double limit, double base) {
    const double steps = reading_ ? 0 : std::round((std::clamp(value, -limit, limit) - base) / unit);
    auto zigzag = static_cast<std::uint64_t>(steps < 0 ? -2 * steps - 1 : 2 * steps);
    whole(zigzag, order);
    const std::uint64_t size = (zigzag + 1) / 2;
    value = base + double(size) * (zigzag % 2 == 1 ? -unit : unit);
    if (std::abs(value) <= limit + unit) return;
    fail();
    value = 0;
}

void Coder::vector(Vec3& value, double unit, unsigned order, double limit, Vec3 base) {
    for (int axis = 0; axis < 3; ++axis) real(value[axis], unit, order, limit, base[axis]);
}

void Coder::exact(double& value) {
    auto pattern = std::bit_cast<std::uint64_t>(value);
    bits(pattern, 64);
    value = std::bit_cast<double>(pattern);
    if (std::abs(value) <= 1e100) return;
    fail();
    value = 0;
}

void Coder::exact(Vec3& value) {
    for (int axis = 0; axis < 3; ++axis) exact(value[axis]);
}

void Coder::rotation(Quat& value) {
    constexpr unsigned width = 13;
    constexpr double middle = (1U << (width - 1)) - 1, scale = middle * 1.414;
    std::array parts{value.x, value.y, value.z, value.w};
    std::uint64_t largest = std::ranges::max_element(parts, {}, square<double>) - parts.begin();
    const double sign = parts[largest] < 0 ? -1 : 1;
    bits(largest, 2);
    double rest = 1;
    for (std::size_t i = 0; i < 4; ++i) {
        if (i == largest) continue;
        auto code = static_cast<std::uint64_t>(std::round(parts[i] * sign * scale + middle));
        bits(code, width);
        parts[i] = (double(code) - middle) / scale;
        rest -= square(parts[i]);
    }
    parts[largest] = std::sqrt(std::max(rest, 0.25));
    value = normalized(Quat{parts[0], parts[1], parts[2], parts[3]});
}

void Coder::indices(std::vector<std::uint32_t>& values) {
    std::uint64_t next = 0;
    list(values, [&](std::uint32_t& value) {
        std::uint64_t skipped = reading_ ? 0 : value - next;
        whole(skipped, 0);
        next += skipped + 1;
        if (next > UINT32_MAX) fail();
        value = static_cast<std::uint32_t>(next - 1);
    });
}

} // namespace spall::net
