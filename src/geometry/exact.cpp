#include "geometry/exact.h"

#include <algorithm>

namespace spall {

Vec3 on_exact_grid(Vec3 point) {
    const auto snap = [](double value) {
        return std::abs(value) >= 0x1p-10 ? value : static_cast<double>(std::llrint(value * 0x1p62)) * 0x1p-62;
    };
    return {snap(point.x), snap(point.y), snap(point.z)};
}

Exact::Exact(double value) : sign_(value > 0 ? 1 : -1), low_(-2), high_(1) {
    double rest = std::abs(value);
    for (int i = 2; i >= 0; --i) {
        digits_[i] = static_cast<std::uint32_t>(rest);
        rest = (rest - digits_[i]) * 0x1p32;
    }
    trim();
}

void Exact::trim() {
    while (high_ > low_ && digits_[high_ - low_ - 1] == 0) --high_;
    if (high_ == low_) {
        sign_ = low_ = high_ = 0;
        return;
    }
    int zeros = 0;
    while (digits_[zeros] == 0) ++zeros;
    if (zeros == 0) return;
    low_ += zeros;
    for (int i = 0; i < high_ - low_; ++i) digits_[i] = digits_[i + zeros];
}

double Exact::rounded() const {
    double value = 0;
    for (int place = high_ - 1; place >= high_ - 3; --place) value = value * 0x1p32 + digit(place);
    return std::ldexp(sign_ * value, 32 * (high_ - 3));
}

Exact Exact::sum(const Exact& a, const Exact& b, int b_sign) {
    if (b_sign == 0) return a;
    Exact result;
    result.low_ = a.sign_ == 0 ? b.low_ : std::min(a.low_, b.low_);
    result.high_ = (a.sign_ == 0 ? b.high_ : std::max(a.high_, b.high_)) + 1;
    int top = result.high_ - 1;
    while (top > result.low_ && a.digit(top) == b.digit(top)) --top;
    result.sign_ = a.digit(top) > b.digit(top) ? a.sign_ : b_sign;
    const std::int64_t a_factor = a.sign_ * result.sign_, b_factor = b_sign * result.sign_;
    std::int64_t carry = 0;
    for (int place = result.low_; place < result.high_; ++place) {
        carry += a_factor * a.digit(place) + b_factor * b.digit(place);
        result.digits_[place - result.low_] = static_cast<std::uint32_t>(carry);
        carry >>= 32;
    }
    result.trim();
    return result;
}

Exact operator*(const Exact& a, const Exact& b) {
    Exact result;
    result.sign_ = a.sign_ * b.sign_;
    if (result.sign_ == 0) return result;
    result.low_ = a.low_ + b.low_;
    result.high_ = a.high_ + b.high_;
    const int b_count = b.high_ - b.low_;
    for (int i = 0; i < a.high_ - a.low_; ++i) {
        std::uint64_t carry = 0;
        for (int j = 0; j < b_count; ++j) {
            carry += std::uint64_t{a.digits_[i]} * b.digits_[j] + result.digits_[i + j];
            result.digits_[i + j] = static_cast<std::uint32_t>(carry);
            carry >>= 32U;
        }
        result.digits_[i + b_count] = static_cast<std::uint32_t>(carry);
    }
    result.trim();
    return result;
}

} // namespace spall
