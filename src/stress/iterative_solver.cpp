#include "stress/iterative_solver.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace spall {
namespace {

/// Block products that the clusters' factor may cost: for any system, and for each body.
constexpr std::size_t free_iterative_work = 20000;
constexpr std::size_t iterative_work_per_body = 40;
/// The factor grows faster than the system, so a large one starts from larger clusters.
constexpr std::size_t small_cluster = 6, large_cluster = 12, large_system = 500;
/// The inverses of the roots of Chebyshev's polynomial of the fourth kind on [0, 2]. A spring has two ends, so no mode
/// is more than twice as stiff as its nodes' own blocks.
constexpr std::array smoothing{1 / 0.691F, 1 / 1.809F};
/// Rounding must not turn a spring's softest direction negative.
constexpr float rounding_share = 2e-7F;

constexpr std::array<std::array<std::size_t, 3>, 3> symmetric_place{{{0, 3, 4}, {3, 1, 5}, {4, 5, 2}}};

void put_in_lane(SymmetricLanes& lanes, std::size_t lane, Vec3f diagonal, Vec3f across) {
    const float margin = rounding_share * (diagonal.x + diagonal.y + diagonal.z);
    lanes[0][lane] = diagonal.x + margin;
    lanes[1][lane] = diagonal.y + margin;
    lanes[2][lane] = diagonal.z + margin;
    lanes[3][lane] = across.x;
    lanes[4][lane] = across.y;
    lanes[5][lane] = across.z;
}

/// a * scale + b
NodeValue scaled_sum(const NodeValue& a, float scale, NodeValue b) {
    for (std::size_t k = 0; k < 4; ++k) b.linear[k] += a.linear[k] * scale;
    for (std::size_t k = 0; k < 4; ++k) b.angular[k] += a.angular[k] * scale;
    return b;
}

} // namespace

void IterativeSolver::analyse(std::size_t count, std::span<const Ends> edges) {
    clusters_.list_edges(count, edges);
    const std::size_t first_size = count < large_system ? small_cluster : large_cluster;
    for (std::size_t size = first_size;; size *= 2) {
        clusters_.grow(edges, size);
        if (coarse_.analyse(clusters_.seeds.size(), clusters_.crossing_ends,
                            free_iterative_work + iterative_work_per_body * count))
            break;
    }
    clusters_.list_members();
    parts_.forget();
    system_.node_count = count;
    system_.nodes.assign(count / batch_width + 1, {});
    system_.springs.resize((edges.size() + batch_width - 1) / batch_width);
    if (!edges.empty()) system_.springs.back() = {};
    const auto spare = static_cast<std::uint32_t>(count);
    for (std::size_t edge = 0; edge < system_.springs.size() * batch_width; ++edge) {
        SpringBatch& batch = system_.springs[edge / batch_width];
        batch.a[edge % batch_width] = edge < edges.size() ? std::min(edges[edge].a, spare) : spare;
        batch.b[edge % batch_width] = edge < edges.size() ? std::min(edges[edge].b, spare) : spare;
    }
}

void IterativeSolver::set_nodes(std::span<const Node> nodes, double rate) {
    masses_.assign(clusters_.seeds.size(), Block{});
    arms_.resize(nodes.size() + 1);
    arms_.back() = {};
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Node& node = nodes[i];
        const double mass = node.mass * rate;
        const Mat3 inertia = node.inertia * rate;
        NodeBatch& batch = system_.nodes[i / batch_width];
        batch.mass[i % batch_width] = static_cast<float>(mass);
        put_in_lane(batch.inertia, i % batch_width, Vec3{inertia.x.x, inertia.y.y, inertia.z.z}.as<float>(),
                    Vec3{inertia.x.y, inertia.x.z, inertia.y.z}.as<float>());
        const Vec3 arm = arms_[i] = node.position - nodes[clusters_.seeds[clusters_.of[i]]].position;
        const Mat3 moment = skew(arm * mass), about_seed = inertia + point_inertia(arm) * mass;
        Block& sum = masses_[clusters_.of[i]];
        for (int j = 0; j < 3; ++j) {
            sum[j][j] += mass;
            add_scaled(sum[j], joined({}, moment[j]), 1);
            add_scaled(sum[3 + j], joined(-moment[j], about_seed[j]), 1);
        }
    }
}

void IterativeSolver::set_spring(std::size_t edge, const Link& link) {
    const Vec6& stiffness = link.stiffness;
    SpringBatch& batch = system_.springs[edge / batch_width];
    const std::size_t lane = edge % batch_width;
    spall::put(batch.arm_a, lane, link.a == no_node ? Vec3f{} : link.arm_a.as<float>());
    spall::put(batch.arm_b, lane, link.b == no_node ? Vec3f{} : link.arm_b.as<float>());
    Vec6 diagonal{}, across{};
    for (int j = 0; j < 3; ++j) {
        const Vec3 axis = link.axes[j], squares = scaled(axis, axis),
                   products{axis.x * axis.y, axis.x * axis.z, axis.y * axis.z};
        add_scaled(diagonal, joined(squares * stiffness[j], squares * stiffness[3 + j]), 1);
        add_scaled(across, joined(products * stiffness[j], products * stiffness[3 + j]), 1);
    }
    put_in_lane(batch.linear, lane, linear_part(diagonal).as<float>(), linear_part(across).as<float>());
    put_in_lane(batch.angular, lane, angular_part(diagonal).as<float>(), angular_part(across).as<float>());
}

void IterativeSolver::factorise_clusters() {
    coarse_.clear();
    for (std::size_t cluster = 0; cluster < masses_.size(); ++cluster) coarse_.diagonal(cluster) = masses_[cluster];
    for (std::size_t i = 0; i < clusters_.crossing.size(); ++i) {
        const SpringBatch& batch = system_.springs[clusters_.crossing[i] / batch_width];
        const std::size_t lane = clusters_.crossing[i] % batch_width;
        Block stiffness{};
        for (std::size_t j = 0; j < 3; ++j) {
            for (std::size_t k = 0; k < 3; ++k) {
                stiffness[j][k] = batch.linear[symmetric_place[j][k]][lane];
                stiffness[3 + j][3 + k] = batch.angular[symmetric_place[j][k]][lane];
            }
        }
        coarse_.add_spring(i, stiffness, arms_[batch.a[lane]] + lane_of(batch.arm_a, lane).as<double>(),
                           arms_[batch.b[lane]] + lane_of(batch.arm_b, lane).as<double>());
    }
    coarse_.factorise();
}

void IterativeSolver::correct_clusters() {
    const std::size_t count = clusters_.seeds.size();
    coarse_values_.resize(count);
    parts_.for_each([&](const SpringPart& part) {
        for (std::size_t i = count * part.first / residual_.size(); i < count * part.end / residual_.size(); ++i) {
            Vec6 sum{};
            for (const std::uint32_t node : clusters_.members[i])
                add_scaled(sum, wrench_from(widened(scaled_sum(image_[node], -1, residual_[node])), arms_[node]), 1);
            coarse_values_[i] = sum;
        }
    });
    coarse_.solve(coarse_values_);
    parts_.for_each([&](const SpringPart& part) {
        for (std::size_t i = part.first; i < std::min<std::size_t>(part.end, system_.node_count); ++i)
            guess_[i] = scaled_sum(rounded(motion_at(coarse_values_[clusters_.of[i]], arms_[i])), 1, guess_[i]);
    });
}

void IterativeSolver::multiply(const SpringPart& part, std::span<const NodeValue> a, std::span<const NodeValue> b) {
    for (std::size_t first = part.first; first < part.end; first += batch_width) {
        std::array<float, 4> sums{};
        for (std::size_t i = first; i < first + batch_width; ++i) {
            for (std::size_t k = 0; k < 4; ++k)
                sums[k] += a[i].linear[k] * b[i].linear[k] + a[i].angular[k] * b[i].angular[k];
        }
        sums_[first / batch_width] = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
}

double IterativeSolver::product() const { return std::accumulate(sums_.begin(), sums_.end(), 0.0); }

double IterativeSolver::precondition() {
    // Other parts still read the old motions, so the new ones go elsewhere.
    const auto smooth = [&](const SpringPart& part, const NodeValue* from, float weight, NodeValue* to) {
        if (from != nullptr) system_.apply(part, from, image_.data());
        system_.relax(part, {residual_.data(), from, from == nullptr ? nullptr : image_.data(), weight}, to);
    };
    parts_.for_each([&](const SpringPart& part) { smooth(part, nullptr, smoothing[0], rough_.data()); });
    parts_.for_each([&](const SpringPart& part) { smooth(part, rough_.data(), smoothing[1], guess_.data()); });
    parts_.for_each([&](const SpringPart& part) { system_.apply(part, guess_.data(), image_.data()); });
    correct_clusters();
    parts_.for_each([&](const SpringPart& part) { smooth(part, guess_.data(), smoothing[0], rough_.data()); });
    parts_.for_each([&](const SpringPart& part) {
        smooth(part, rough_.data(), smoothing[1], guess_.data());
        multiply(part, residual_, guess_);
    });
    return product();
}

double IterativeSolver::rounding_energy(std::span<const Vec6> motions) const {
    double sum = 0;
    for (std::size_t i = 0; i < motions.size(); ++i)
        sum += length_squared(linear_part(motions[i])) /
               square<double>(system_.nodes[i / batch_width].pivot[0][i % batch_width]);
    return square(0x1p-25) * sum;
}

bool IterativeSolver::solve(std::span<Vec6> values, double tolerance, double stored_energy, int iterations,
                            TaskSystem* tasks) {
    // Forces of about one keep every product within the range of floats.
    double unit = 0;
    for (const Vec6& value : values) unit += spall::dot(value, value);
    unit = std::sqrt(unit);
    if (!(unit > 0)) return true;
    const std::size_t size = system_.nodes.size() * batch_width;
    for (auto* vector : {&residual_, &rough_, &guess_, &image_, &direction_}) vector->resize(size);
    system_.blocks.resize(size);
    sums_.resize(system_.nodes.size());
    parts_.share(tasks, system_);
    parts_.for_each([&](const SpringPart& part) {
        system_.prepare(part);
        for (std::size_t i = part.first; i < part.end; ++i) {
            Vec6 force{};
            if (i < values.size()) add_scaled(force, std::exchange(values[i], {}), 1 / unit);
            residual_[i] = rounded(force);
            direction_[i] = {};
        }
    });
    factorise_clusters();
    double previous = unlimited;
    bool converged = false;
    for (int iteration = 0; iteration < iterations && !converged; ++iteration) {
        parts_.share(tasks, system_);
        const double left = precondition();
        converged = left == 0;
        if (!(left > 0)) break;
        const auto kept = static_cast<float>(left / std::exchange(previous, left));
        parts_.for_each([&](const SpringPart& part) {
            for (std::size_t i = part.first; i < part.end; ++i)
                direction_[i] = scaled_sum(direction_[i], kept, guess_[i]);
        });
        parts_.for_each([&](const SpringPart& part) {
            system_.apply(part, direction_.data(), image_.data());
            multiply(part, direction_, image_);
        });
        const auto stride = static_cast<float>(left / product());
        if (!(stride > 0) || !std::isfinite(stride)) break;
        parts_.for_each([&](const SpringPart& part) {
            for (std::size_t i = part.first; i < std::min<std::size_t>(part.end, values.size()); ++i) {
                add_scaled(values[i], widened(direction_[i]), stride * unit);
                residual_[i] = scaled_sum(image_[i], -stride, residual_[i]);
            }
        });
        const double gained = stride * left * square(unit) / 2;
        stored_energy += gained;
        converged = gained < square(tolerance) * stored_energy;
    }
    return converged && rounding_energy(values) <= square(tolerance) * stored_energy;
}

} // namespace spall
