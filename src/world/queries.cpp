// Ray casts, sweeps and overlaps. Ties go to the lower slot, so answers do not depend on the tree's history.
#include "world/world_impl.h"

#include "core/parallel.h"
#include "damage/line_of_fire.h"
#include "vehicle/outline.h"

namespace spall {
namespace {

/// Nothing, if the ray is not a proper one.
std::optional<Probe> probe_along(const Ray& ray, double radius) {
    const Vec3 direction = normalized(ray.direction / largest(absolute(ray.direction)));
    if (!is_finite(ray.from) || !is_finite(direction) || !(ray.max_distance >= 0)) return std::nullopt;
    return Probe{
        .from = ray.from, .direction = direction, .reach = ray.max_distance, .radius = radius, .mask = ray.mask};
}

auto ball_along(const Ray& ray, double radius) {
    return [probe = probe_along(ray, radius).value_or(Probe{})](const CollisionShape& shape, const Pose& pose) {
        return sphere_sweep(shape, pose, probe.from, probe.direction, probe.reach, probe.radius);
    };
}

class NearestHit {
public:
    NearestHit(const WorldState& state, const Probe& probe, bool past_holes = false)
        : state_(state), probe_(probe), past_holes_(past_holes) {}

    std::optional<RayHit> in(const BoundsTree& tree, const Backend& backend) {
        tree.cast(probe_.from, probe_.direction, probe_.reach, probe_.radius, [&](Slot slot, double /*reach*/) {
            if ((state_.bodies[slot].type->filter.group & probe_.mask) != 0) test(slot, backend.motion(slot).pose);
            return reach();
        });
        return nearest_;
    }

    std::optional<RayHit> among(std::span<const Candidate> candidates) {
        for (const Candidate& candidate : candidates) {
            if (candidate.distance <= reach()) test(candidate.body, candidate.pose);
        }
        return nearest_;
    }

private:
    /// Shapes are tested in floats, so a tie may seem to lie just before its bounds.
    double reach() const {
        return std::min(probe_.reach, nearest_ ? nearest_->distance * (1 + 1e-5) + 1e-5 : unlimited);
    }

    void test(Slot slot, const Pose& pose) {
        const BodyRecord& record = state_.bodies[slot];
        const CollisionShape& shape = record.collision();
        auto hit = probe_.radius > 0
                       ? sphere_sweep(shape, pose, probe_.from, probe_.direction, probe_.reach, probe_.radius)
                       : ray_cast(shape, pose, probe_.from, probe_.direction, probe_.reach);
        if (hit && past_holes_ && record.holes)
            hit = damage::cast_past_holes(*record.type, *record.holes, record.type->frame_pose(pose),
                                          {probe_.from, probe_.direction, probe_.reach});
        if (hit && !(nearest_ && std::pair(hit->distance, slot) > std::pair(nearest_->distance, nearest_->body.index)))
            nearest_ = RayHit{state_.bodies.id(slot), hit->point, hit->normal, hit->distance};
    }

    const WorldState& state_;
    const Probe& probe_;
    bool past_holes_;
    std::optional<RayHit> nearest_;
};

/// A back end's search knows nothing of holes, so a ray that meets a body with some is cast again on the host.
void look_past_holes(const WorldAccess::Impl& world, const Ray& ray, std::optional<RayHit>& hit) {
    if (!hit || !world.holes(hit->body.index)) return;
    const Probe probe = probe_along(ray, 0).value_or(Probe{});
    hit = NearestHit(world.state, probe, true).in(world.tree(), *world.backend);
}

} // namespace

const BoundsTree& World::Impl::tree() const {
    index.refresh(state, *backend);
    return index.tree;
}

std::vector<Slot> World::Impl::bodies_near(const Bounds& bounds) const {
    const Probe probe{.from = centre(bounds), .half_size = extent(bounds) / 2};
    std::vector<Candidate> found;
    std::vector<Slot> slots;
    if (!backend->search({&probe, 1}, found)) tree().query(bounds, [&](Slot slot) { slots.push_back(slot); });
    for (const Candidate& candidate : found) slots.push_back(candidate.body);
    sort_unique(slots);
    return slots;
}

std::optional<RayHit> World::Impl::cast(const Ray& ray, double radius) const {
    const std::optional<Probe> probe = probe_along(ray, radius);
    if (!probe) return std::nullopt;
    std::vector<Candidate> found;
    if (backend->search({&*probe, 1}, found)) return NearestHit(state, *probe).among(found);
    return NearestHit(state, *probe).in(tree(), *backend);
}

void World::Impl::meet_vehicles(const Ray& ray, double radius, std::uint32_t group, const Sweep& sweep,
                                std::optional<RayHit>& nearest) const {
    const std::optional<Probe> probe = probe_along(ray, radius);
    if (!ray.vehicles || !probe) return;
    for (const VehicleId id : state.vehicles.ids()) {
        const Vehicle& vehicle = *state.vehicles[id.index].vehicle;
        if ((vehicle.filter.group & ray.mask) == 0 || (group != 0 && (vehicle.filter.mask & group) == 0)) continue;
        const Bounds bounds = soft::reach_of(vehicle, 0);
        const double along = std::clamp(dot(centre(bounds) - ray.from, probe->direction), 0.0, probe->reach);
        if (length(ray.from + probe->direction * along - centre(bounds)) > length(extent(bounds)) / 2 + radius)
            continue;
        auto& outline = outlines[id];
        if (!outline) outline = soft::outline_of(vehicle);
        const auto hit = outline ? sweep(*outline, {vehicle.origin}) : std::nullopt;
        if (hit && (!nearest || hit->distance < nearest->distance))
            nearest = RayHit{{}, hit->point, hit->normal, hit->distance, id};
    }
}

std::optional<RayHit> World::raycast(const Ray& ray) const { return sphere_sweep(ray, 0); }

std::optional<RayHit> World::sphere_sweep(const Ray& ray, double radius) const {
    if (!(radius >= 0 && radius <= limits::coordinate)) return std::nullopt;
    std::optional<RayHit> nearest = impl_->cast(ray, radius);
    if (radius == 0) look_past_holes(*impl_, ray, nearest);
    if (ray.vehicles) impl_->meet_vehicles(ray, radius, 0, ball_along(ray, radius), nearest);
    return nearest;
}

Result<std::optional<RayHit>> World::cast(const ShapeCast& cast) const {
    SPALL_TRY(
        first_failure({check_pose({cast.path.from, cast.rotation}), cast.self ? impl_->check(cast.self) : Status{}}));
    SPALL_TRY_ASSIGN(const auto moving, prepare_shape(cast.shape, {}));
    if (moving->parts.empty()) return Error{"a plane or a triangle mesh cannot be cast"};
    const std::optional<Probe> probe = probe_along(cast.path, moving->reach);
    if (!probe) return Error{"a cast needs a direction, and a max_distance of 0 or more"};
    const Pose start{cast.path.from, normalized(cast.rotation)};
    const CollisionFilter* own = cast.self ? &impl_->type(cast.self.index).filter : nullptr;
    std::optional<RayHit> nearest;
    // Shapes are tested in floats, so a tie may seem to lie just before its bounds.
    const auto reach = [&] {
        return std::min(probe->reach, nearest ? nearest->distance * (1 + 1e-5) + 1e-5 : unlimited);
    };
    const Impl::Sweep sweep = [&](const CollisionShape& shape, const Pose& pose) {
        return shape_sweep(shape, pose, *moving, start, probe->direction, reach());
    };
    impl_->tree().cast(probe->from, probe->direction, probe->reach, probe->radius, [&](Slot slot, double /*reach*/) {
        const BodyType& type = impl_->type(slot);
        if ((type.filter.group & probe->mask) == 0 ||
            (own && (slot == cast.self.index || !own->collides_with(type.filter))))
            return reach();
        const auto hit = sweep(impl_->shape(slot), impl_->motion(slot).pose);
        if (hit && !(nearest && std::pair(hit->distance, slot) > std::pair(nearest->distance, nearest->body.index)))
            nearest = RayHit{impl_->id(slot), hit->point, hit->normal, hit->distance};
        return reach();
    });
    Ray path = cast.path;
    if (own) path.mask &= own->mask;
    impl_->meet_vehicles(path, probe->radius, own ? own->group : 0, sweep, nearest);
    return nearest;
}

std::vector<std::optional<RayHit>> World::raycast(std::span<const Ray> rays) const {
    // An improper ray is given a mask that nothing passes.
    const std::vector<Probe> probes = mapped(
        rays, [](const Ray& ray) { return probe_along(ray, 0).value_or(Probe{.direction = {1, 0, 0}, .mask = 0}); });
    std::vector<Candidate> found;
    const BoundsTree* tree = impl_->backend->search(probes, found) ? nullptr : &impl_->tree();
    // A back end may fetch its poses at the first read, which must not happen on a worker.
    for (Slot slot = 0; tree != nullptr && slot < impl_->state.bodies.slot_count(); ++slot) {
        if (!impl_->state.bodies.used(slot) || impl_->type(slot).motion == Motion::fixed) continue;
        impl_->backend->motion(slot);
        break;
    }
    std::vector<std::optional<RayHit>> hits(rays.size());
    parallel_for(impl_->tasks.get(), rays.size(), 64, [&](std::size_t begin, std::size_t end, int /*worker*/) {
        for (std::size_t i = begin; i < end; ++i) {
            NearestHit nearest(impl_->state, probes[i]);
            hits[i] = tree != nullptr ? nearest.in(*tree, *impl_->backend)
                                      : nearest.among(std::ranges::equal_range(found, i, {}, &Candidate::probe));
        }
    });
    for (std::size_t i = 0; i < rays.size(); ++i) {
        look_past_holes(*impl_, rays[i], hits[i]);
        if (rays[i].vehicles) impl_->meet_vehicles(rays[i], 0, 0, ball_along(rays[i], 0), hits[i]);
    }
    return hits;
}

std::vector<Slot> World::Impl::overlapping(const CollisionShape& shape, const Pose& pose, std::uint32_t mask) const {
    return filtered(bodies_near(world_bounds(shape, pose)), [&](Slot slot) {
        return (type(slot).filter.group & mask) != 0 &&
               spall::overlap(state.bodies[slot].collision(), motion(slot).pose, shape, pose);
    });
}

Result<std::vector<BodyId>> World::overlap(const Shape& shape, const Pose& pose, std::uint32_t mask) const {
    SPALL_TRY(check_pose(pose));
    SPALL_TRY_ASSIGN(const auto prepared, prepare_shape(shape, {}));
    return mapped(impl_->overlapping(*prepared, {pose.position, normalized(pose.rotation)}, mask),
                  [&](Slot slot) { return impl_->id(slot); });
}

Result<std::vector<Penetration>> World::penetrations(const Shape& shape, const Pose& pose, std::uint32_t mask) const {
    SPALL_TRY(check_pose(pose));
    SPALL_TRY_ASSIGN(const auto prepared, prepare_shape(shape, {}));
    const Pose placed{pose.position, normalized(pose.rotation)};
    std::vector<Penetration> found;
    for (const Slot slot : impl_->overlapping(*prepared, placed, mask)) {
        if (const auto hit = deepest_point(impl_->shape(slot), impl_->motion(slot).pose, *prepared, placed))
            found.push_back({impl_->id(slot), hit->point, hit->normal, hit->distance});
    }
    return found;
}

} // namespace spall
