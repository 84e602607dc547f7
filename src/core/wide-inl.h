// Vectors of floats, one lane for each item of a batch. A kernel includes this once for each instruction set.
#if defined(SPALL_WIDE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPALL_WIDE_INL_H
#undef SPALL_WIDE_INL_H
#else
#define SPALL_WIDE_INL_H
#endif

#include "core/lanes.h"

#include <hwy/highway.h>

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace spall::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, batch_width>;
using Wide = hn::Vec<Tag>;
constexpr std::size_t lane_count = hn::MaxLanes(Tag());

struct Wide3 {
    Wide x, y, z;
};

HWY_INLINE Wide all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Wide3 plus(const Wide3& a, const Wide3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Wide3 minus(const Wide3& a, const Wide3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE Wide3 times(const Wide3& a, Wide s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE Wide dot(const Wide3& a, const Wide3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE Wide3 cross(const Wide3& a, const Wide3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
HWY_INLINE Wide inverse_or_zero(Wide value) { return hn::IfThenElseZero(value > all(0), all(1) / value); }

template <class Body> using Row = std::array<float, 4> Body::*;

#if HWY_TARGET == HWY_SCALAR
template <class Body> HWY_INLINE Wide3 gather(const Body* bodies, const std::uint32_t* index, Row<Body> row) {
    const auto& values = bodies[*index].*row;
    return {all(values[0]), all(values[1]), all(values[2])};
}
template <class Body> HWY_INLINE void scatter(Body* bodies, const std::uint32_t* index, Row<Body> row, const Wide3& v) {
    bodies[*index].*row = {hn::GetLane(v.x), hn::GetLane(v.y), hn::GetLane(v.z), 0};
}
#else
/// The rows of every fourth body, one in each 128-bit block.
template <class D, class Body>
HWY_INLINE hn::Vec<D> load_rows(D d, const Body* bodies, const std::uint32_t* index, Row<Body> row) {
    if constexpr (hn::MaxLanes(D()) == 4) {
        return hn::Load(d, (bodies[*index].*row).data());
    } else {
        const hn::Half<D> half;
        return hn::Combine(d, load_rows(half, bodies, index + hn::MaxLanes(half), row),
                           load_rows(half, bodies, index, row));
    }
}
template <class D, class Body>
HWY_INLINE void store_rows(D d, hn::Vec<D> v, Body* bodies, const std::uint32_t* index, Row<Body> row) {
    if constexpr (hn::MaxLanes(D()) == 4) {
        hn::Store(v, d, (bodies[*index].*row).data());
    } else {
        const hn::Half<D> half;
        store_rows(half, hn::LowerHalf(half, v), bodies, index, row);
        store_rows(half, hn::UpperHalf(half, v), bodies, index + hn::MaxLanes(half), row);
    }
}
HWY_INLINE Wide lower(Wide a, Wide b) { return hn::InterleaveLower(Tag(), a, b); }
HWY_INLINE Wide upper(Wide a, Wide b) { return hn::InterleaveUpper(Tag(), a, b); }

// Transposing rows is several times faster than the processor's gather and scatter instructions.
template <class Body> HWY_INLINE Wide3 gather(const Body* bodies, const std::uint32_t* index, Row<Body> row) {
    const Wide r0 = load_rows(Tag(), bodies, index, row), r1 = load_rows(Tag(), bodies, index + 1, row);
    const Wide r2 = load_rows(Tag(), bodies, index + 2, row), r3 = load_rows(Tag(), bodies, index + 3, row);
    const Wide even = lower(r0, r2), odd = lower(r1, r3);
    return {lower(even, odd), upper(even, odd), lower(upper(r0, r2), upper(r1, r3))};
}
template <class Body> HWY_INLINE void scatter(Body* bodies, const std::uint32_t* index, Row<Body> row, const Wide3& v) {
    const Wide xz_low = lower(v.x, v.z), y_low = lower(v.y, all(0));
    const Wide xz_high = upper(v.x, v.z), y_high = upper(v.y, all(0));
    store_rows(Tag(), lower(xz_low, y_low), bodies, index, row);
    store_rows(Tag(), upper(xz_low, y_low), bodies, index + 1, row);
    store_rows(Tag(), lower(xz_high, y_high), bodies, index + 2, row);
    store_rows(Tag(), upper(xz_high, y_high), bodies, index + 3, row);
}
#endif

inline constexpr std::array<std::uint32_t, batch_width> in_order{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

struct Wide6 {
    Wide3 linear, angular;
};

HWY_INLINE Wide6 load(const NodeValue* values, const std::uint32_t* index) {
    return {gather(values, index, &NodeValue::linear), gather(values, index, &NodeValue::angular)};
}
HWY_INLINE void store(NodeValue* values, const Wide6& v) {
#if HWY_TARGET == HWY_AVX2
    // Each value is written whole: a processor cannot pass two stores on to one load, and `accumulate` would wait.
    const auto rows_of = [](const Wide3& u) HWY_ATTR {
        const Wide xz_low = lower(u.x, u.z), y_low = lower(u.y, all(0));
        const Wide xz_high = upper(u.x, u.z), y_high = upper(u.y, all(0));
        return std::array{lower(xz_low, y_low), upper(xz_low, y_low), lower(xz_high, y_high), upper(xz_high, y_high)};
    };
    const auto linear = rows_of(v.linear), angular = rows_of(v.angular);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < 4; ++i) {
        hn::Store(hn::ConcatLowerLower(Tag(), angular[i], linear[i]), Tag(), reinterpret_cast<float*>(values + i));
        hn::Store(hn::ConcatUpperUpper(Tag(), angular[i], linear[i]), Tag(), reinterpret_cast<float*>(values + i + 4));
    }
#else
    scatter(values, in_order.data(), &NodeValue::linear, v.linear);
    scatter(values, in_order.data(), &NodeValue::angular, v.angular);
#endif
}

template <std::size_t Count> HWY_INLINE void accumulate(float* sum, const float* values, float sign) {
    const hn::CappedTag<float, 8> d;
    HWY_UNROLL(6)
    for (std::size_t i = 0; i < Count; i += hn::MaxLanes(d))
        hn::StoreU(hn::LoadU(d, sum + i) + hn::Set(d, sign) * hn::LoadU(d, values + i), d, sum + i);
}
HWY_INLINE void accumulate(NodeValue& sum, const NodeValue& value, float sign) {
    accumulate<8>(reinterpret_cast<float*>(&sum), reinterpret_cast<const float*>(&value), sign);
}

/// Reads and writes one vector's worth of a batch's lanes.
struct Window {
    std::size_t first;

    HWY_INLINE Wide get(const Lanes& lanes) const { return hn::Load(Tag(), lanes.data() + first); }
    HWY_INLINE Wide3 get(const VectorLanes& v) const { return {get(v[0]), get(v[1]), get(v[2])}; }
    HWY_INLINE void set(Lanes& lanes, Wide value) const { hn::Store(value, Tag(), lanes.data() + first); }
    HWY_INLINE void set(VectorLanes& v, const Wide3& value) const {
        set(v[0], value.x);
        set(v[1], value.y);
        set(v[2], value.z);
    }
    HWY_INLINE void add(Lanes& lanes, Wide value) const { set(lanes, get(lanes) + value); }

    /// `Wider` is `T` with a vector in the place of each float.
    template <class Wider, class T> HWY_INLINE Wider get(const Packed<T>& packed) const {
        Wide members[Packed<T>::count]; // NOLINT(modernize-avoid-c-arrays): std::array drops a vector's attributes.
        HWY_UNROLL(24)
        for (std::size_t i = 0; i < Packed<T>::count; ++i) members[i] = get(packed.members[i]);
        Wider value;
        static_assert(sizeof(value) == sizeof(members));
        std::memcpy(static_cast<void*>(&value), members, sizeof(value));
        return value;
    }
    template <class Wider, class T> HWY_INLINE void set(Packed<T>& packed, const Wider& value) const {
        Wide members[Packed<T>::count]; // NOLINT(modernize-avoid-c-arrays)
        static_assert(sizeof(value) == sizeof(members));
        std::memcpy(static_cast<void*>(members), &value, sizeof(value));
        HWY_UNROLL(24)
        for (std::size_t i = 0; i < Packed<T>::count; ++i) set(packed.members[i], members[i]);
    }

    HWY_INLINE Wide3 times(const SymmetricLanes& m, const Wide3& v) const {
        const Wide xy = get(m[3]), xz = get(m[4]), yz = get(m[5]);
        return {get(m[0]) * v.x + xy * v.y + xz * v.z, xy * v.x + get(m[1]) * v.y + yz * v.z,
                xz * v.x + yz * v.y + get(m[2]) * v.z};
    }
};

} // namespace spall::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
