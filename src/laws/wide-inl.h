// The laws of the motion solve, for vector lanes. A kernel includes this once for each instruction set.
#if defined(SPALL_LAWS_WIDE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SPALL_LAWS_WIDE_INL_H
#undef SPALL_LAWS_WIDE_INL_H
#else
#define SPALL_LAWS_WIDE_INL_H
#endif

#include "core/wide-inl.h"
#include "laws/constants.h"

HWY_BEFORE_NAMESPACE();
namespace spall::HWY_NAMESPACE {

using namespace law::constants;
using Real = Wide;
using Real3 = Wide3;
using Flag = hn::Mask<Tag>;

HWY_INLINE Real real(float value) { return all(value); }
HWY_INLINE Real operator-(Real a) { return hn::Neg(a); }
HWY_INLINE Real operator+(float a, Real b) { return all(a) + b; }
HWY_INLINE Real operator+(Real a, float b) { return a + all(b); }
HWY_INLINE Real operator-(float a, Real b) { return all(a) - b; }
HWY_INLINE Real operator-(Real a, float b) { return a - all(b); }
HWY_INLINE Real operator*(Real a, float b) { return a * all(b); }
HWY_INLINE Real operator*(float a, Real b) { return all(a) * b; }
HWY_INLINE Real operator/(float a, Real b) { return all(a) / b; }
HWY_INLINE Flag operator<(Real a, float b) { return a < all(b); }
HWY_INLINE Flag operator>(Real a, float b) { return a > all(b); }
// Instruction sets differ on zeros of opposite sign, so these compare. That is just what x86's own do.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2
HWY_INLINE Real min(Real a, Real b) { return hn::Min(b, a); }
HWY_INLINE Real max(Real a, Real b) { return hn::Max(b, a); }
#else
HWY_INLINE Real min(Real a, Real b) { return hn::IfThenElse(b < a, b, a); }
HWY_INLINE Real max(Real a, Real b) { return hn::IfThenElse(a < b, b, a); }
#endif
HWY_INLINE Real abs(Real a) { return hn::Abs(a); }
HWY_INLINE Real sqrt(Real a) { return hn::Sqrt(a); }
HWY_INLINE Real select(Real unless_so, Real if_so, Flag condition) {
    return hn::IfThenElse(condition, if_so, unless_so);
}
HWY_INLINE Flag both(Flag a, Flag b) { return hn::And(a, b); }
HWY_INLINE Flag either(Flag a, Flag b) { return hn::Or(a, b); }
HWY_INLINE bool in_any_lane(Flag flag) { return !hn::AllFalse(Tag(), flag); }

HWY_INLINE Real3 operator+(const Real3& a, const Real3& b) { return plus(a, b); }
HWY_INLINE Real3 operator-(const Real3& a, const Real3& b) { return minus(a, b); }
HWY_INLINE Real3 operator-(const Real3& a) { return {-a.x, -a.y, -a.z}; }
HWY_INLINE Real3 operator*(const Real3& a, Real b) { return times(a, b); }
HWY_INLINE Real3 operator*(const Real3& a, const Real3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
HWY_INLINE Real3 operator/(const Real3& a, const Real3& b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
HWY_INLINE Real3 min(const Real3& a, const Real3& b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
HWY_INLINE Real3 max(const Real3& a, const Real3& b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
HWY_INLINE Real3 abs(const Real3& a) { return {abs(a.x), abs(a.y), abs(a.z)}; }
HWY_INLINE Real3 sqrt(const Real3& a) { return {sqrt(a.x), sqrt(a.y), sqrt(a.z)}; }
HWY_INLINE Real3 select(const Real3& unless_so, const Real3& if_so, Flag condition) {
    return {select(unless_so.x, if_so.x, condition), select(unless_so.y, if_so.y, condition),
            select(unless_so.z, if_so.z, condition)};
}

#define SPALL_LAW HWY_INLINE
#include "laws/algebra-inl.h"

#include "laws/contact-inl.h"

#include "laws/bond-inl.h"
#undef SPALL_LAW

} // namespace spall::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
