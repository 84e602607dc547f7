#include "fracture/solid_sampler.h"

#include "core/algebra.h"

namespace spall {

SolidSampler::SolidSampler(const Solid& solid, const TriangleTree& tree, std::uint64_t seed)
    : solid_(solid), tree_(tree), random_(seed) {
    Vec3 lean;
    for (const TrianglePoints& triangle : tree.triangles()) {
        const Vec3 normal = area_normal(triangle);
        const double area = length(normal) / 2;
        volume_ += dot(normal, triangle[0]) / 6;
        area_ += area;
        shadows_ += absolute(normal) / 4.0;
        lean += centroid(triangle) * area;
    }
    for (int axis = 0; axis < 3; ++axis) mirror_[axis] = lean[axis] < -1e-6 * area_ ? -1 : 1;
}

std::span<const SolidSampler::Span> SolidSampler::spans_along(Vec3 point, Vec3 direction) {
    const double start = -dot(point, direction) - solid_.diagonal();
    tree_.cast(point + direction * start, direction, hits_);
    spans_.clear();
    int winding = 0;
    for (std::size_t i = 0; i + 1 < hits_.size(); ++i) {
        winding += hits_[i].leaves ? -1 : 1;
        if (winding > 0) spans_.push_back({start + hits_[i].distance, start + hits_[i + 1].distance});
    }
    return spans_;
}

std::vector<Vec3> SolidSampler::draw(std::size_t count) {
    // Random lines across the thinnest way find a thin shell as quickly as a block, which random points would not.
    int axis = 0;
    for (int other = 1; other < 3; ++other) axis = shadows_[other] > 1.001 * shadows_[axis] ? other : axis;
    Vec3 direction;
    direction[axis] = mirror_[axis];
    const double length_per_point = 2 * volume_ / shadows_[axis];
    std::vector<Vec3> points;
    for (std::size_t lines = 0; points.size() < count && lines < 2000 + 200 * count; ++lines) {
        Vec3 start = scaled(random_.in_box(solid_.bounds.low, solid_.bounds.high), mirror_);
        start[axis] = 0;
        for (const Span& span : spans_along(start, direction)) {
            const double share = (span.to - span.from) / length_per_point;
            for (double left = share + random_.uniform(); left >= 1 && points.size() < count; --left) {
                points.push_back(start + direction * random_.uniform(span.from, span.to));
            }
        }
    }
    // Lines rarely meet a wire, but all of a wire is near its surface.
    while (points.size() < count) {
        const auto& [a, b, c] = tree_.triangles()[random_.below(count_of(tree_.triangles()))];
        const Vec3 weights = random_.in_box({0.01, 0.01, 0.01}, {1, 1, 1});
        points.push_back((a * weights.x + b * weights.y + c * weights.z) / (weights.x + weights.y + weights.z));
    }
    return points;
}

} // namespace spall
