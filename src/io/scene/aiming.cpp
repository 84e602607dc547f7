// Suits a shot to a model. Ranging shots in a spare world find the gentlest one that breaks it well.
#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "core/elementary.h"
#include "io/scene/standing.h"
#include "io/text/bad_input.h"

namespace spall {
namespace {

/// A spare CPU world that holds the model alone.
struct Range {
    explicit Range(const Scene& standing) {
        if (standing.instances.empty() || !standing.instances[0].asset) refuse("the scene has no model to aim at");
        const Scene::Instance& model = standing.instances[0];
        WorldDef def = standing.world;
        def.backend = nullptr;
        world = value_of(World::create(def));
        instance = value_of(world.add(*model.asset, model.def));
        const Outline outline = outline_of(*model.asset);
        const Pose pose{model.def.position, model.def.rotation};
        for (const Vec3& vertex : outline.hull.vertices) bounds = merged(bounds, corners.emplace_back(pose * vertex));
        mass = outline.mass.mass;
    }

    std::pair<double, double> span_along(Vec3 axis) const {
        double low = unlimited, high = -unlimited;
        for (const Vec3& corner : corners)
            low = std::min(low, dot(corner, axis)), high = std::max(high, dot(corner, axis));
        return {low, high};
    }

    /// A ray along `direction` that starts clear of the model and passes through `point`.
    Ray ray_through(Vec3 point, Vec3 direction, double clearance) const {
        const double back = dot(point, direction) - span_along(direction).first + clearance;
        return {.from = point - direction * back, .direction = direction, .mask = ~CollisionFilter::ground};
    }

    World world;
    InstanceId instance;
    std::vector<Vec3> corners;
    Bounds bounds;
    double mass = 0;
};

/// Scans the model's silhouette, and favours a point that is near the middle and has material all round it.
Vec3 solid_target(const Range& range, Vec3 direction) {
    constexpr int reach = 20, width = 2 * reach + 1, neighbourhood = 3;
    const Vec3 level = cross(direction, Vec3{0, 1, 0});
    const Vec3 across = length(level) > 0.1 ? normalized(level) : perpendicular(direction),
               up = cross(across, direction);
    const auto [left, right] = range.span_along(across);
    const auto [bottom, top] = range.span_along(up);
    Ray ray = range.ray_through({}, direction, length(extent(range.bounds)));
    const Vec3 start = ray.from;
    std::vector<std::optional<RayHit>> hits;
    for (int cell = 0; cell < width * width; ++cell) {
        const int column = cell % width, row = cell / width;
        ray.from = start + across * (left + (right - left) * (column + 0.5) / width) +
                   up * (bottom + (top - bottom) * (row + 0.5) / width);
        hits.push_back(range.world.raycast(ray));
    }
    Vec3 best = range.corners[0];
    double best_score = -unlimited;
    for (int cell = 0; cell < width * width; ++cell) {
        if (!hits[cell]) continue;
        const int column = cell % width, row = cell / width;
        double cover = 0;
        for (int y = std::max(0, row - neighbourhood); y <= std::min(width - 1, row + neighbourhood); ++y) {
            for (int x = std::max(0, column - neighbourhood); x <= std::min(width - 1, column + neighbourhood); ++x) {
                cover += hits[y * width + x] ? 1.0 / square(2 * neighbourhood + 1) : 0;
            }
        }
        const double off_centre = std::sqrt(square(column - reach) + square(row - reach)) / reach;
        const double score = cover - off_centre + 0.2 * std::abs(dot(hits[cell]->normal, direction));
        if (score > best_score) best_score = score, best = hits[cell]->point;
    }
    return best;
}

/// The share of the model's pieces that are no longer part of its largest lump. It counts for less where few bonds
/// broke, as when a wheel comes off whole.
double share_broken_off(const Range& range) {
    const auto bodies = value_of(range.world.bodies(range.instance));
    std::uint32_t slots = 0;
    for (const BodyId body : bodies) slots = std::max(slots, body.index + 1);
    DisjointSets lumps(slots);
    for (const BondId bond : value_of(range.world.bonds(range.instance))) {
        if (const auto state = range.world.state(bond); state && !state->broken)
            lumps.join(state->a.index, state->b.index);
    }
    std::vector<double> sizes(slots);
    for (const BodyId body : bodies) ++sizes[lumps.root(body.index)];
    const WorldStats stats = range.world.stats();
    return std::min(1 - *std::max_element(sizes.begin(), sizes.end()) / static_cast<double>(bodies.size()),
                    2.5 * static_cast<double>(stats.broken_bonds) /
                        static_cast<double>(std::max<std::size_t>(1, stats.bonds)));
}

class Gunner {
public:
    Gunner(const Scene& standing, Vec3 direction, std::optional<Vec3> target)
        : range_(standing), direction_(direction), size_(largest(extent(range_.bounds))),
          target_(target ? *target : solid_target(range_, direction)) {}

    /// A ball of `speed` that touches the model after `flight` seconds.
    ProjectileDef shot(double speed, double flight) const {
        ProjectileDef def;
        def.radius =
            portable::cbrt(std::min(ball_mass(), most_momentum() / speed) / def.material.density * 3 / (4 * pi));
        // Nothing else would stop it from rolling on for ever.
        def.material.damping = 1;

        Ray path = range_.ray_through(target_, direction_, 2 * def.radius);
        const double touch = dot(target_ - path.from, direction_);
        if (direction_.y >= 0) path.from.y = std::max(path.from.y, 1.1 * def.radius);
        const auto hit = range_.world.sphere_sweep(path, def.radius);
        const double run_up = hit ? hit->distance : touch;
        const double time = std::max(flight, run_up / speed);
        const Vec3 gravity = range_.world.gravity();
        def.from = path.from + direction_ * (run_up - speed * time);
        def.from.y = std::max(def.from.y, 1.1 * def.radius);
        def.velocity =
            (path.from + direction_ * run_up - def.from) / time - gravity * (0.5 * (time + range_.world.dt()));
        return def;
    }

    RangedShot gentlest_shot(double flight) {
        constexpr double good_share = 0.45, fair_share = 0.15, fastest = 400, raise = 1.4;
        const Snapshot untouched = value_of(range_.world.snapshot());
        double speed = std::min(fastest, std::max(0.16 * most_momentum() / ball_mass(), 6 * std::sqrt(size_)));
        double best_speed = speed, best_share = 0;
        for (; speed <= fastest; speed *= raise) {
            // Once the ball has to shrink, its splinters fly far, so a fair break will do.
            if (best_share >= (speed * ball_mass() > most_momentum() ? fair_share : good_share)) break;
            const ProjectileDef def = shot(speed, flight);
            value_of(range_.world.fire(def));
            const double steps = length(def.from - target_) / speed / range_.world.dt() + 4;
            for (int step = 0; step < steps; ++step) require(range_.world.step());
            // A faster ball has to earn its place.
            if (const double share = share_broken_off(range_); share > 1.25 * best_share)
                best_share = share, best_speed = speed;
            require(range_.world.restore(untouched));
        }
        return {shot(best_speed, flight), best_share};
    }

private:
    /// A fifth as wide as the model, unless that is out of proportion to the model's mass.
    double ball_mass() const {
        const double fitting = materials::iron.density * 4 / 3 * pi * 0.001 * size_ * square(size_);
        return std::clamp(fitting, 0.1 * range_.mass, 0.5 * range_.mass);
    }

    /// Enough to slide the whole model about twice its length, so that the pieces stay near.
    double most_momentum() const { return range_.mass * 5 * std::sqrt(size_); }

    Range range_;
    Vec3 direction_;
    double size_;
    Vec3 target_;
};

} // namespace

Vec3 find_target(const Scene& standing, Vec3 direction) { return solid_target(Range(standing), direction); }

RangedShot range_shot(const Scene& standing, double flight, Vec3 direction, std::optional<Vec3> target) {
    if (!(flight > 0 && flight <= 10)) refuse("a shot's flight must last between 0 and 10 s");
    if (!is_finite(direction) || length(direction) == 0) refuse("a shot needs a direction");
    return Gunner(standing, normalized(direction), target).gentlest_shot(flight);
}

Result<ProjectileDef> aim_at_model(const Scene& standing, double flight, Vec3 direction, std::optional<Vec3> target) {
    return guarded<Result<ProjectileDef>>([&] { return range_shot(standing, flight, direction, target).def; });
}

} // namespace spall
