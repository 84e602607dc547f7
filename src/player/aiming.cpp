#include "player/aiming.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "core/elementary.h"
#include "player/standing.h"
#include "text/bad_input.h"

namespace spall {
namespace {

/// A spare CPU world that holds the model alone.
struct FiringRange {
    explicit FiringRange(const Scene& standing) {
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
        pieces = model.asset->pieces.size();
        bonds = model.asset->bonds.size();
    }

    std::pair<double, double> span_along(Vec3 axis) const {
        return range_of(corners, [&](Vec3 corner) { return dot(corner, axis); });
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
    std::size_t pieces = 0, bonds = 0;
};

/// Scans the model's silhouette, and favours a point that is near the middle and has material all round it.
Vec3 solid_target(const FiringRange& range, Vec3 direction) {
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
/// broke, as when a wheel comes off whole, or a wall cracks in two and stays standing.
double share_broken_off(const FiringRange& range) {
    const auto bodies = value_of(range.world.bodies(range.instance));
    std::uint32_t slots = 0;
    for (const BodyId body : bodies) slots = std::max(slots, body.index + 1);
    DisjointSets lumps(slots);
    for (const BondId bond : value_of(range.world.bonds(range.instance))) {
        if (const auto state = range.world.state(bond); state && !state->broken)
            lumps.join(state->a.index, state->b.index);
    }
    std::vector<double> sizes(slots);
    for (const BodyId body : bodies) sizes[lumps.root(body.index)] += range.world.contains(body) ? 1 : 0;
    const WorldStats stats = range.world.stats();
    const auto intact = static_cast<double>(stats.bonds - stats.broken_bonds);
    return std::min(1 - *std::max_element(sizes.begin(), sizes.end()) / static_cast<double>(bodies.size()),
                    1.5 * (1 - intact / static_cast<double>(std::max<std::size_t>(1, range.bonds))));
}

/// The height that the highest piece will reach in free flight.
double highest_throw(const World& world, InstanceId instance) {
    double highest = 0;
    for (const BodyId body : value_of(world.bodies(instance))) {
        if (const auto state = world.state(body))
            highest = std::max(highest, state->position.y + square(std::max(state->velocity.y, 0.0)) / (2 * 9.81));
    }
    return highest;
}

class Gunner {
public:
    Gunner(const Scene& standing, const Aim& aim)
        : range_(standing), aim_(aim), direction_(normalized(aim.direction)), size_(largest(extent(range_.bounds))),
          target_(aim.target ? *aim.target : solid_target(range_, direction_)) {}

    Vec3 target() const { return target_; }
    double size() const { return size_; }
    /// Fast enough to throw loose pieces a few times the model's size, by Froude's scaling.
    double scattering_speed() const { return 10 * std::sqrt(size_); }

    /// A ball of `speed` that touches the model at the end of its flight.
    RangedShot shot(double speed) const {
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
        const double time = std::max(aim_.flight, run_up / speed);
        const Vec3 gravity = range_.world.gravity();
        def.from = path.from + direction_ * (run_up - speed * time);
        def.from.y = std::max(def.from.y, 1.1 * def.radius);
        def.velocity =
            (path.from + direction_ * run_up - def.from) / time - gravity * (0.5 * (time + range_.world.dt()));
        return {def, time};
    }

    /// Bisects the logarithm of the speed. The work is counted in pieces times steps, so a fine cut gets few trials.
    RangedShot best_shot() {
        constexpr std::size_t work_in_all = 60'000, most_trials = 10, many_trials = 5;
        constexpr double near_enough = 0.08;
        if (range_.bonds == 0) return shot(scattering_speed());
        const std::size_t affordable = work_of_a_trial / range_.pieces;
        const std::size_t steps_after = aim_.steps_before > 0 ? std::clamp<std::size_t>(affordable, 4, 90) : 4;
        const std::size_t trials = std::clamp<std::size_t>(work_in_all / (range_.pieces * steps_after), 2, most_trials);
        for (int step = 0; step < aim_.steps_before && affordable > 0; ++step) require(range_.world.step());
        const Snapshot untouched = value_of(range_.world.snapshot());

        // The stress of a hit follows its speed, whatever the size. Past the upper end a ball only bores a hole.
        const double slowest = std::sqrt(size_), fastest = std::max(100.0, 2 * slowest);
        double low = slowest, high = fastest, low_share = 0, high_share = 1;
        // Bisection needs many trials to come near. With few, the share is taken to grow evenly with the speed.
        const auto next_speed = [&] {
            if (trials >= many_trials || high_share <= 0.5) return std::sqrt(low * high);
            return low + (high - low) * std::clamp((0.5 - low_share) / (high_share - low_share), 0.2, 0.8);
        };
        std::optional<RangedShot> best;
        for (std::size_t trial = 0; trial < trials; ++trial) {
            const double speed = trial == 0 ? std::max(fastest / 2, slowest) : next_speed();
            require(range_.world.restore(untouched));
            const RangedShot tried = try_shot(speed, steps_after);
            if (!best || std::pair(!tried.will_do(), tried.miss()) < std::pair(!best->will_do(), best->miss()))
                best = tried;
            // Twice the speed will not make a half of a few chips.
            if (best->miss() < near_enough || (trials == 2 && tried.share_broken_off < 0.1)) break;
            const bool too_fast = tried.share_broken_off > 0.5 || tried.overshoot > 2;
            (too_fast ? high : low) = speed;
            (too_fast ? high_share : low_share) = tried.share_broken_off;
            // Cracks jump, so a narrow bracket may hold no half. Another path through the speeds may find one.
            if (high < 1.15 * low) low = slowest, low_share = 0, high = std::min(fastest, 1.4 * speed);
        }
        return *best;
    }

    /// For a model whose `cracks` break as the ball lands: a ball that scatters the loose half, and spares the rest.
    RangedShot scattering_shot(std::span<const std::uint32_t> cracks) {
        const std::vector<BondId> all = value_of(range_.world.bonds(range_.instance));
        const auto bonds = mapped(cracks, [&](std::uint32_t index) { return all[index]; });
        const Snapshot untouched = value_of(range_.world.snapshot());
        // Steps with thousands of loose pieces are slow, and a trial outlasts a cascade in any case.
        const std::size_t steps_after = std::clamp<std::size_t>(work_of_a_trial / range_.pieces, 1, 4);
        RangedShot tried;
        for (const double share_of_speed : {1.0, 0.5, 0.25}) {
            require(range_.world.restore(untouched));
            tried = try_shot(share_of_speed * scattering_speed(), steps_after, bonds);
            if (tried.share_broken_off <= 0.62) break;
        }
        return tried;
    }

private:
    static constexpr std::size_t work_of_a_trial = 8'000;

    RangedShot try_shot(double speed, std::size_t steps_after, std::vector<BondId> cracks = {}) {
        RangedShot tried = shot(speed);
        World& world = range_.world;
        value_of(world.fire(tried.def));
        const double steps = tried.flight / world.dt() + static_cast<double>(steps_after);
        // A short trial would miss most of a cascade, so it goes on while that lasts and the outcome is open. A cascade
        // comes in fits, with lulls of a few steps.
        constexpr int longest_cascade = 16;
        const auto longest_lull = static_cast<int>(std::clamp<std::size_t>(2 * work_of_a_trial / range_.pieces, 1, 8));
        int lull = longest_lull;
        const auto is_cascading = [&] {
            return aim_.steps_before > 0 && lull < longest_lull && share_broken_off(range_) < 0.8;
        };
        for (int step = 0; step < steps || (step < steps + longest_cascade && is_cascading()); ++step) {
            if (step + 1 == std::llround(tried.flight / world.dt())) {
                std::erase_if(cracks, [&](BondId bond) { return !world.contains(bond); });
                require(world.break_bonds(cracks));
            }
            require(world.step());
            lull = 300 * world.events().breaks.size() > range_.bonds ? 0 : lull + 1;
            tried.overshoot = std::max(tried.overshoot, highest_throw(world, range_.instance) / (5 + 5 * size_));
        }
        tried.share_broken_off = share_broken_off(range_);
        return tried;
    }

    /// A fifth as wide as the model, unless that is out of proportion to the model's mass.
    double ball_mass() const {
        const double fitting = materials::iron.density * 4 / 3 * pi * 0.001 * size_ * square(size_);
        return std::clamp(fitting, 0.1 * range_.mass, 0.5 * range_.mass);
    }

    /// Enough to slide the whole model about twice its length, so that the pieces stay near.
    double most_momentum() const { return range_.mass * 5 * std::sqrt(size_); }

    FiringRange range_;
    Aim aim_;
    Vec3 direction_;
    double size_;
    Vec3 target_;
};

} // namespace

Vec3 find_target(const Scene& standing, Vec3 direction) { return solid_target(FiringRange(standing), direction); }

double RangedShot::miss() const { return std::abs(share_broken_off - 0.5) + 0.1 * std::max(overshoot - 1, 0.0); }

RangedShot range_shot(const Scene& standing, const Aim& aim) {
    if (!(aim.flight > 0 && aim.flight <= 10)) refuse("a shot's flight must last between 0 and 10 s");
    if (!is_finite(aim.direction) || length(aim.direction) == 0) refuse("a shot needs a direction");
    if (!aim.stand_in) return Gunner(standing, aim).best_shot();
    Scene coarse = standing;
    coarse.instances.at(0).asset = aim.stand_in;
    return Gunner(coarse, aim).best_shot();
}

CrackingShot crack_around_hit(const Scene& standing, const Aim& aim) {
    Gunner gunner(standing, aim);
    const Scene::Instance& model = standing.instances[0];
    const Asset& asset = *model.asset;
    // Cracks that centred on the hit itself would take the feet away, and the spared half would fall and break too.
    const Vec3 above_hit = gunner.target() + Vec3{0, gunner.size(), 0};
    const Vec3 origin = inverse(Pose{model.def.position, model.def.rotation}) * above_hit;
    const auto distance = [&](std::uint32_t bond) { return length_squared(asset.bonds[bond].patch.centroid - origin); };
    auto bonds = tabulated(static_cast<std::uint32_t>(asset.bonds.size()));
    std::ranges::stable_sort(bonds, {}, distance);

    // Spare the bonds from the furthest inwards, until they hold a lump of just over half. The ball will break some
    // more.
    DisjointSets lumps(static_cast<std::uint32_t>(asset.pieces.size()));
    std::vector<std::size_t> sizes(asset.pieces.size(), 1);
    for (; !bonds.empty(); bonds.pop_back()) {
        const std::uint32_t a = lumps.root(asset.bonds[bonds.back()].a), b = lumps.root(asset.bonds[bonds.back()].b);
        if (a == b) continue;
        const std::size_t joined = sizes[a] + sizes[b];
        if (100 * joined > 55 * sizes.size()) break;
        lumps.join(a, b);
        sizes[lumps.root(a)] = joined;
    }
    return {gunner.scattering_shot(bonds), bonds};
}

Result<ProjectileDef> aim_at_model(const Scene& standing, double flight, Vec3 direction, std::optional<Vec3> target) {
    return guarded<Result<ProjectileDef>>([&] { return range_shot(standing, {flight, direction, target}).def; });
}

} // namespace spall
