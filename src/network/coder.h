// Numbers as bits, and back, through one function for both ways. Reading trusts nothing: past a fault, all is zero.
#pragma once

#include <spall/bytes.h>
#include <spall/math.h>

#include <cstdint>
#include <span>
#include <vector>

namespace spall::net {

/// Writing rounds a value in place, so that the writer knows what the reader will have.
class Coder {
public:
    /// For writing.
    Coder() = default;
    explicit Coder(std::span<const std::uint8_t> bytes) : reading_(true), input_(bytes) {}

    bool reading() const { return reading_; }
    void fail() { failed_ = true; }
    /// Whether a reading met no fault, and reached the last byte.
    bool finished() const { return !failed_ && (place_ + 7) / 8 == input_.size(); }
    std::size_t bit_count() const { return place_; }
    Bytes take_bytes() { return std::move(output_); }

    void bits(std::uint64_t& value, unsigned count);
    void flag(bool& value);
    /// Exponential Golomb: a value below 2^order takes order + 1 bits, and each doubling two more.
    void whole(std::uint64_t& value, unsigned order);
    void whole(std::uint32_t& value, unsigned order);
    /// In whole units from `base`, which is itself a whole number of them.
    void real(double& value, double unit, unsigned order, double limit, double base = 0);
    void vector(Vec3& value, double unit, unsigned order, double limit, Vec3 base = {});
    /// Any finite one, bit for bit.
    void exact(double& value);
    void exact(Vec3& value);
    /// The smallest three components, to about 0.0002 radians.
    void rotation(Quat& value);
    /// Rising, each as its step from the last.
    void indices(std::vector<std::uint32_t>& values);

    /// It grows an item at a time, so a false count takes no memory.
    template <class T, class Each> void list(std::vector<T>& items, const Each& each) {
        std::uint64_t count = items.size();
        whole(count, 0);
        for (std::size_t i = 0; i < count && !failed_; ++i) each(reading_ ? items.emplace_back() : items[i]);
    }

private:
    bool reading_ = false, failed_ = false;
    std::span<const std::uint8_t> input_;
    Bytes output_;
    std::size_t place_ = 0;
};

} // namespace spall::net
