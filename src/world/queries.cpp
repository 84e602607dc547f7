// Ray casts, sweeps and overlaps. Ties go to the lower slot, so answers do not depend on the tree's history.
#include "world/world_impl.h"

#include "collision/queries.h"
#include "core/parallel.h"

namespace spall {

const BoundsTree& World::Impl::tree() const {
    index.refresh(state, *backend);
    return index.tree;
}

std::optional<RayHit> World::Impl::cast(const Ray& ray, double radius) const {
    const Vec3 direction = normalized(ray.direction / largest(absolute(ray.direction)));
    if (!is_finite(ray.from) || !is_finite(direction) || !(ray.max_distance >= 0)) return std::nullopt;
    std::optional<RayHit> nearest;
    index.tree.cast(ray.from, direction, ray.max_distance, radius, [&](Slot slot, double reach) {
        const BodyType& body = type(slot);
        if ((body.filter.group & ray.mask) == 0) return reach;
        const Pose pose = backend->motion(slot).pose;
        const auto hit =
            radius > 0 ? spall::sphere_sweep(body.collision(), pose, ray.from, direction, ray.max_distance, radius)
                       : spall::ray_cast(body.collision(), pose, ray.from, direction, ray.max_distance);
        if (!hit || (nearest && std::pair(hit->distance, slot) > std::pair(nearest->distance, nearest->body.index))) {
            return reach;
        }
        nearest = RayHit{state.bodies.id(slot), hit->point, hit->normal, hit->distance};
        // Shapes are tested in floats, so a tie may seem to lie just before its bounds.
        return std::min(ray.max_distance, hit->distance * (1 + 1e-5) + 1e-5);
    });
    return nearest;
}

std::optional<RayHit> World::raycast(const Ray& ray) const { return sphere_sweep(ray, 0); }

std::optional<RayHit> World::sphere_sweep(const Ray& ray, double radius) const {
    if (!(radius >= 0 && radius <= limits::coordinate)) return std::nullopt;
    impl_->tree();
    return impl_->cast(ray, radius);
}

std::vector<std::optional<RayHit>> World::raycast(std::span<const Ray> rays) const {
    std::vector<std::optional<RayHit>> hits(rays.size());
    impl_->tree();
    // A back end may fetch its poses at the first read, which must not happen on a worker.
    for (Slot slot = 0; slot < impl_->state.bodies.slot_count(); ++slot) {
        if (!impl_->state.bodies.used(slot) || impl_->type(slot).motion == Motion::fixed) continue;
        impl_->backend->motion(slot);
        break;
    }
    parallel_for(impl_->tasks.get(), rays.size(), 64, [&](std::size_t begin, std::size_t end, int /*worker*/) {
        for (std::size_t i = begin; i < end; ++i) hits[i] = impl_->cast(rays[i], 0);
    });
    return hits;
}

Result<std::vector<BodyId>> World::overlap(const Shape& shape, const Pose& pose, std::uint32_t mask) const {
    if (const Status status = check_pose(pose); !status) return status.error();
    const auto prepared = prepare_shape(shape, {});
    if (!prepared) return prepared.error();
    const Pose placed{pose.position, normalized(pose.rotation)};
    std::vector<BodyId> found;
    impl_->tree().query(world_bounds(**prepared, placed), [&](Slot slot) {
        const BodyType& body = impl_->type(slot);
        if ((body.filter.group & mask) != 0 &&
            spall::overlap(body.collision(), impl_->backend->motion(slot).pose, **prepared, placed)) {
            found.push_back(impl_->state.bodies.id(slot));
        }
    });
    std::sort(found.begin(), found.end());
    return found;
}

} // namespace spall
