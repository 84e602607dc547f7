// Built once for each instruction set. Only exactly rounded operations are used, and each node sums its springs in
// their order, so all give the same bits.
#include "core/simd_targets.h"
#include "stress/spring_batch.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stress/spring_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/wide-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spall::HWY_NAMESPACE {
namespace {

/// Rounding must leave a node's block no softer than it is, even if it hangs by one sliver.
constexpr float pivot_margin = 1 + 4e-6F, least_pivot_share = 1e-6F;

constexpr std::size_t at_row(std::size_t row, std::size_t column) { return row * (row + 1) / 2 + column; }

void apply_springs(const SpringSystem& system, const SpringPart& part, const NodeValue* motions, NodeValue* forces) {
    for (std::size_t index = part.first / batch_width; index < part.end / batch_width; ++index) {
        const NodeBatch& batch = system.nodes[index];
        for (Window at{0}; at.first < batch_width; at.first += lane_count) {
            const std::size_t first = index * batch_width + at.first;
            const Wide6 motion = load(motions + first, in_order.data());
            store(forces + first, {times(motion.linear, at.get(batch.mass)), at.times(batch.inertia, motion.angular)});
        }
    }
    std::array<NodeValue, batch_width> on_a, on_b;
    const std::uint32_t first = part.first, count = std::min<std::size_t>(part.end, system.node_count) - first;
    for (const std::uint32_t index : part.batches) {
        const SpringBatch& batch = system.springs[index];
        for (Window at{0}; at.first < batch_width; at.first += lane_count) {
            const Wide6 a = load(motions, batch.a.data() + at.first), b = load(motions, batch.b.data() + at.first);
            const Wide3 arm_a = at.get(batch.arm_a), arm_b = at.get(batch.arm_b);
            const Wide3 shift =
                plus(minus(b.linear, a.linear), minus(cross(b.angular, arm_b), cross(a.angular, arm_a)));
            const Wide6 pull{at.times(batch.linear, shift), at.times(batch.angular, minus(b.angular, a.angular))};
            store(&on_a[at.first], {pull.linear, plus(pull.angular, cross(arm_a, pull.linear))});
            store(&on_b[at.first], {pull.linear, plus(pull.angular, cross(arm_b, pull.linear))});
        }
        for (std::size_t lane = 0; lane < batch_width; ++lane) {
            if (batch.a[lane] - first < count) accumulate(forces[batch.a[lane]], on_a[lane], -1);
            if (batch.b[lane] - first < count) accumulate(forces[batch.b[lane]], on_b[lane], 1);
        }
    }
}

constexpr std::array<Row<LowerBlock>, 7> triangle_rows{&LowerBlock::r0, &LowerBlock::r1, &LowerBlock::r2,
                                                       &LowerBlock::r3, &LowerBlock::r4, &LowerBlock::r5,
                                                       &LowerBlock::r6};

/// The lower triangle of a spring's stiffness, seen from the node at the other end of `arm`.
HWY_INLINE void store_own_block(const SpringBatch& batch, Window at, const Wide3& arm, LowerBlock* out) {
    const auto &k = batch.linear, &c = batch.angular;
    const std::array<Wide3, 3> linear{Wide3{at.get(k[0]), at.get(k[3]), at.get(k[4])},
                                      Wide3{at.get(k[3]), at.get(k[1]), at.get(k[5])},
                                      Wide3{at.get(k[4]), at.get(k[5]), at.get(k[2])}};
    const std::array<Wide3, 3> force{minus(times(linear[2], arm.y), times(linear[1], arm.z)),
                                     minus(times(linear[0], arm.z), times(linear[2], arm.x)),
                                     minus(times(linear[1], arm.x), times(linear[0], arm.y))};
    std::array<Wide3, 3> moment{Wide3{at.get(c[0]), at.get(c[3]), at.get(c[4])},
                                Wide3{at.get(c[3]), at.get(c[1]), at.get(c[5])},
                                Wide3{at.get(c[4]), at.get(c[5]), at.get(c[2])}};
    HWY_UNROLL(3)
    for (std::size_t j = 0; j < 3; ++j) {
        moment[j] = plus(moment[j], cross(arm, force[j]));
    }
    const std::array<Wide, triangle_size> lower{
        linear[0].x, linear[1].x, linear[1].y, linear[2].x, linear[2].y, linear[2].z, force[0].x,
        force[0].y,  force[0].z,  moment[0].x, force[1].x,  force[1].y,  force[1].z,  moment[1].x,
        moment[1].y, force[2].x,  force[2].y,  force[2].z,  moment[2].x, moment[2].y, moment[2].z};
    HWY_UNROLL(7)
    for (std::size_t i = 0; i < 7; ++i)
        scatter(out, in_order.data(), triangle_rows[i], Wide3{lower[3 * i], lower[3 * i + 1], lower[3 * i + 2]});
}

HWY_INLINE void factorise_nodes(NodeBatch& batch, Window at, const LowerBlock* blocks) {
    Wide m[triangle_size]; // NEON's vectors cannot be left uninitialised in a std::array.
    for (std::size_t i = 0; i < 7; ++i) {
        const Wide3 row = gather(blocks, in_order.data(), triangle_rows[i]);
        m[3 * i] = row.x;
        m[3 * i + 1] = row.y;
        m[3 * i + 2] = row.z;
    }
    const Wide mass = at.get(batch.mass);
    for (const std::size_t i : {at_row(0, 0), at_row(1, 1), at_row(2, 2)}) m[i] = m[i] + mass;
    constexpr std::array places{at_row(3, 3), at_row(4, 4), at_row(5, 5), at_row(4, 3), at_row(5, 3), at_row(5, 4)};
    for (std::size_t i = 0; i < 6; ++i) m[places[i]] = m[places[i]] + at.get(batch.inertia[i]);
    for (std::size_t row = 0; row < 6; ++row) {
        const Wide own = m[at_row(row, row)];
        Wide rest = own * all(pivot_margin);
        for (std::size_t column = 0; column < row; ++column) {
            Wide value = m[at_row(row, column)];
            for (std::size_t k = 0; k < column; ++k) value = value - m[at_row(row, k)] * m[at_row(column, k)];
            value = m[at_row(row, column)] = value * m[at_row(column, column)];
            rest = rest - value * value;
        }
        m[at_row(row, row)] = inverse_or_zero(hn::Sqrt(hn::Max(rest, own * all(least_pivot_share))));
    }
    for (std::size_t i = 0; i < triangle_size; ++i) at.set(batch.pivot[i], m[i]);
}

void prepare_springs(SpringSystem& system, const SpringPart& part) {
    LowerBlock* blocks = system.blocks.data();
    std::fill(blocks + part.first, blocks + part.end, LowerBlock{});
    std::array<LowerBlock, batch_width> own{};
    for (const std::uint32_t index : part.batches) {
        const SpringBatch& batch = system.springs[index];
        for (const bool second : {false, true}) {
            for (Window at{0}; at.first < batch_width; at.first += lane_count)
                store_own_block(batch, at, at.get(second ? batch.arm_b : batch.arm_a), &own[at.first]);
            const auto& nodes = second ? batch.b : batch.a;
            for (std::size_t lane = 0; lane < batch_width; ++lane) {
                if (!part.holds(nodes[lane]) || nodes[lane] == system.node_count) continue;
                accumulate<32>(reinterpret_cast<float*>(&blocks[nodes[lane]]),
                               reinterpret_cast<const float*>(&own[lane]), 1);
            }
        }
    }
    for (std::size_t index = part.first / batch_width; index < part.end / batch_width; ++index) {
        for (Window at{0}; at.first < batch_width; at.first += lane_count)
            factorise_nodes(system.nodes[index], at, blocks + index * batch_width + at.first);
    }
}

void relax_nodes(const SpringSystem& system, const SpringPart& part, const SpringSystem::Relaxation& relaxation,
                 NodeValue* to) {
    const auto [wanted, from, found, weight] = relaxation;
    std::array<NodeValue, batch_width> own;
    for (std::size_t index = part.first / batch_width; index < part.end / batch_width; ++index) {
        const auto& pivot = system.nodes[index].pivot;
        const std::size_t first = index * batch_width;
        std::copy_n(wanted + first, batch_width, own.begin());
        for (std::size_t lane = 0; lane < batch_width && found != nullptr; ++lane)
            accumulate(own[lane], found[first + lane], -1);
        for (Window at{0}; at.first < batch_width; at.first += lane_count) {
            const Wide6 force = load(&own[at.first], in_order.data());
            std::array<Wide, 6> v{force.linear.x,  force.linear.y,  force.linear.z,
                                  force.angular.x, force.angular.y, force.angular.z};
            HWY_UNROLL(6)
            for (std::size_t row = 0; row < 6; ++row) {
                HWY_UNROLL(5)
                for (std::size_t k = 0; k < row; ++k) v[row] = v[row] - at.get(pivot[at_row(row, k)]) * v[k];
                v[row] = v[row] * at.get(pivot[at_row(row, row)]);
            }
            HWY_UNROLL(6)
            for (std::size_t turn = 0; turn < 6; ++turn) {
                const std::size_t row = 5 - turn;
                v[row] = v[row] * at.get(pivot[at_row(row, row)]);
                HWY_UNROLL(5)
                for (std::size_t k = 0; k < row; ++k) v[k] = v[k] - at.get(pivot[at_row(row, k)]) * v[row];
            }
            store(&own[at.first], {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}});
        }
        for (std::size_t lane = 0; lane < batch_width; ++lane) {
            to[first + lane] = from == nullptr ? NodeValue{} : from[first + lane];
            accumulate(to[first + lane], own[lane], weight);
        }
    }
}

} // namespace
} // namespace spall::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spall {

HWY_EXPORT(prepare_springs);
HWY_EXPORT(apply_springs);
HWY_EXPORT(relax_nodes);

void SpringSystem::prepare(const SpringPart& part) { HWY_DYNAMIC_DISPATCH(prepare_springs)(*this, part); }

void SpringSystem::apply(const SpringPart& part, const NodeValue* motions, NodeValue* forces) const {
    HWY_DYNAMIC_DISPATCH(apply_springs)(*this, part, motions, forces);
}

void SpringSystem::relax(const SpringPart& part, const Relaxation& relaxation, NodeValue* to) const {
    HWY_DYNAMIC_DISPATCH(relax_nodes)(*this, part, relaxation, to);
}

} // namespace spall
#endif
