#include "solver/linear_solver.h"

#include "core/sort_unique.h"

#include <algorithm>
#include <utility>

namespace spall {
namespace {

constexpr std::uint32_t none = ~0U;
/// Block products that a factor may cost: for any system, for each body of a direct one, and of a clustered one.
constexpr std::size_t free_work = 20000;
constexpr std::size_t direct_work_per_body = 120;
constexpr std::size_t coarse_work_per_body = 40;
/// A larger system that is not close to a tree is not worth trying to order.
constexpr std::size_t most_meshed_bodies = 1500;
constexpr std::size_t first_cluster_size = 6;
constexpr int most_iterations = 40;

double dot(std::span<const Vec6> a, std::span<const Vec6> b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += spall::dot(a[i], b[i]);
    return sum;
}

Block inverse_of(Block m) {
    factorise(m, diagonal_of(m));
    Block inverse{};
    for (std::size_t j = 0; j < 6; ++j) {
        inverse[j][j] = 1;
        inverse[j] = solve_upper(m, solve_lower(m, inverse[j]));
    }
    return inverse;
}

} // namespace

std::size_t LinearSolver::grow_clusters(std::size_t size, std::size_t edge_count) {
    cluster_of_.assign(count_, none);
    cluster_seeds_.clear();
    for (std::uint32_t seed = 0; seed < count_; ++seed) {
        if (cluster_of_[seed] != none) continue;
        const auto cluster = static_cast<std::uint32_t>(cluster_seeds_.size());
        std::uint32_t beside = none;
        cluster_of_[seed] = cluster;
        queue_.assign(1, seed);
        for (std::size_t i = 0; i < queue_.size(); ++i) {
            for (const std::uint32_t edge : edges_at_[queue_[i]]) {
                if (edge >= edge_count || queue_.size() == size) break;
                const std::uint32_t other = edges_[edge].low + edges_[edge].high - queue_[i];
                if (cluster_of_[other] == none) {
                    cluster_of_[other] = cluster;
                    queue_.push_back(other);
                } else if (cluster_of_[other] != cluster && beside == none) {
                    beside = cluster_of_[other];
                }
            }
        }
        // A scrap left between clusters would cost as much as a whole one.
        if (3 * queue_.size() <= size && beside != none) {
            for (const std::uint32_t member : queue_) cluster_of_[member] = beside;
        } else {
            cluster_seeds_.push_back(seed);
        }
    }
    const auto between = [&](const BlockEdge& edge) {
        const auto [low, high] = std::minmax(cluster_of_[edge.low], cluster_of_[edge.high]);
        return BlockEdge{low, high};
    };
    coarse_.edges.clear();
    for (const BlockEdge& edge : edges_) {
        if (cluster_of_[edge.low] != cluster_of_[edge.high]) coarse_.edges.push_back(between(edge));
    }
    sort_unique(coarse_.edges);
    coarse_edge_of_.clear();
    for (const BlockEdge& edge : edges_) {
        const auto found = std::ranges::lower_bound(coarse_.edges, between(edge));
        coarse_edge_of_.push_back(static_cast<std::uint32_t>(found - coarse_.edges.begin()));
    }
    return cluster_seeds_.size();
}

void LinearSolver::analyse(const BlockMatrix& matrix, std::size_t strong_edges) {
    if (count_ == matrix.diagonal.size() && strong_edges_ == strong_edges && edges_ == matrix.edges) return;
    count_ = matrix.diagonal.size();
    strong_edges_ = strong_edges;
    edges_ = matrix.edges;
    direct_ = (count_ <= most_meshed_bodies || 2 * edges_.size() < 3 * count_) &&
              cholesky_.analyse(count_, edges_, free_work + direct_work_per_body * count_);
    if (direct_) return;

    edges_at_.fill(count_, [&](const auto& put) {
        for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
            put(edges_[edge].low, edge);
            put(edges_[edge].high, edge);
        }
    });
    edges_above_.fill(count_, [&](const auto& put) {
        for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) put(edges_[edge].low, edge);
    });
    for (std::size_t size = first_cluster_size;; size *= 2) {
        // Loose bodies stay on their own for as long as the budget allows.
        const std::size_t clusters = grow_clusters(size, size <= 2 * first_cluster_size ? strong_edges : edges_.size());
        if (cholesky_.analyse(clusters, coarse_.edges, free_work + coarse_work_per_body * count_)) return;
    }
}

std::size_t LinearSolver::work() const { return cholesky_.work() + (direct_ ? 8 : 20) * edges_.size() + 8 * count_; }

void LinearSolver::prepare(const BlockMatrix& matrix, std::span<const Vec3> positions) {
    coarse_.diagonal.assign(cluster_seeds_.size(), Block{});
    coarse_.coupling.assign(coarse_.edges.size(), Block{});
    arms_.resize(count_);
    inverse_diagonal_.resize(count_);
    for (std::size_t i = 0; i < count_; ++i) {
        arms_[i] = positions[i] - positions[cluster_seeds_[cluster_of_[i]]];
        inverse_diagonal_[i] = inverse_of(matrix.diagonal[i]);
        add_scaled(coarse_.diagonal[cluster_of_[i]], stiffness_from(matrix.diagonal[i], arms_[i], arms_[i]), 1);
    }
    for (std::size_t i = 0; i < edges_.size(); ++i) {
        const std::uint32_t low = cluster_of_[edges_[i].low], high = cluster_of_[edges_[i].high];
        const Block block = stiffness_from(matrix.coupling[i], arms_[edges_[i].low], arms_[edges_[i].high]);
        Block& sum = low == high ? coarse_.diagonal[low] : coarse_.coupling[coarse_edge_of_[i]];
        if (low <= high) add_scaled(sum, block, 1);
        if (low >= high) add_scaled(sum, transposed(block), 1);
    }
    cholesky_.factorise(coarse_);
}

void LinearSolver::precondition(const BlockMatrix& matrix) {
    const auto spread_upwards = [&](std::size_t body, std::span<Vec6> sums, double sign) {
        for (const std::uint32_t edge : edges_above_[body]) {
            add_scaled(sums[edges_[edge].high], transposed_times(matrix.coupling[edge], guess_[body]), sign);
        }
    };
    const auto sum_from_above = [&](std::size_t body) {
        Vec6 sum{};
        for (const std::uint32_t edge : edges_above_[body])
            add_scaled(sum, times(matrix.coupling[edge], guess_[edges_[edge].high]), 1);
        return sum;
    };
    guess_ = residual_;
    for (std::size_t i = 0; i < count_; ++i) {
        guess_[i] = times(inverse_diagonal_[i], guess_[i]);
        spread_upwards(i, guess_, -1);
    }
    coarse_values_.assign(cluster_seeds_.size(), Vec6{});
    for (std::size_t i = count_; i-- > 0;)
        add_scaled(coarse_values_[cluster_of_[i]], wrench_from(sum_from_above(i), arms_[i]), -1);
    cholesky_.solve(coarse_values_);
    image_ = residual_;
    for (std::size_t i = 0; i < count_; ++i) {
        add_scaled(guess_[i], motion_at(coarse_values_[cluster_of_[i]], arms_[i]), 1);
        spread_upwards(i, image_, -1);
    }
    // The backward sweep leaves `image_` equal to the diagonal and upper parts of the product; the lower part follows.
    for (std::size_t i = count_; i-- > 0;) {
        Vec6 rest = image_[i];
        add_scaled(rest, sum_from_above(i), -1);
        guess_[i] = times(inverse_diagonal_[i], rest);
        spread_upwards(i, image_, 1);
    }
}

void LinearSolver::solve(const BlockMatrix& matrix, std::span<const Vec3> positions, std::span<Vec6> values,
                         double tolerance, double stored_energy) {
    if (direct_) {
        cholesky_.factorise(matrix);
        cholesky_.solve(values);
        return;
    }
    prepare(matrix, positions);
    residual_.assign(values.begin(), values.end());
    std::ranges::fill(values, Vec6{});
    direction_.assign(count_, Vec6{});
    direction_image_.assign(count_, Vec6{});
    double previous = unlimited;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        precondition(matrix);
        const double product = dot(residual_, guess_);
        if (!(product > 0)) return;
        const double kept = product / std::exchange(previous, product);
        for (std::size_t i = 0; i < count_; ++i) {
            add_scaled(guess_[i], direction_[i], kept);
            add_scaled(image_[i], direction_image_[i], kept);
        }
        std::swap(guess_, direction_);
        std::swap(image_, direction_image_);
        const double stride = product / dot(direction_, direction_image_);
        if (!(stride > 0)) return;
        for (std::size_t i = 0; i < count_; ++i) {
            add_scaled(values[i], direction_[i], stride);
            add_scaled(residual_[i], direction_image_[i], -stride);
        }
        const double gained = stride * product / 2;
        stored_energy += gained;
        if (gained < square(tolerance) * stored_energy) return;
    }
}

} // namespace spall
