// Rays, casts, overlaps and contacts.
#include "values.h"

#include "player/physics_json.h"

#include <algorithm>

using namespace spall;
using namespace spall::c;

namespace {

Ray ray_of(const spall_ray& ray) {
    if (!(ray.max_distance >= 0 && ray.radius >= 0)) refuse("a ray's max_distance and radius must be 0 or more");
    return {from_c(ray.from), from_c(ray.direction), ray.max_distance > 0 ? ray.max_distance : unlimited,
            static_cast<std::uint32_t>(~ray.ignore)};
}

spall_hit hit_of(const std::optional<RayHit>& hit) {
    return hit ? spall_hit{to_c(hit->body), to_c(hit->point), to_c(hit->normal), hit->distance} : spall_hit{};
}

} // namespace

spall_status spall_world_raycast(spall_world world, const spall_ray* rays, size_t count, spall_hit* hits) {
    return call([&] {
        const HeldWorld player(world);
        const World& in = player->world();
        std::ranges::fill(given(hits, count, "hits"), spall_hit{});
        std::ranges::transform(given(rays, count, "rays"), hits, [&](const spall_ray& each) {
            return hit_of(each.radius > 0 ? in.sphere_sweep(ray_of(each), each.radius) : in.raycast(ray_of(each)));
        });
    });
}

spall_status spall_world_cast(spall_world world, const char* shape, const spall_ray* path, spall_hit* hit) {
    return give(hit, [&] {
        const Options given(shape);
        given.root().allow_keys(joined_keys(shape_keys, {"rotation"}));
        if (needed(path, "path")->radius != 0) refuse("the path of a shape has no radius");
        const ShapeCast cast{read_shape(given.root()), read_pose(given.root()).rotation, ray_of(*path)};
        return hit_of(value_of(HeldWorld(world)->world().cast(cast)));
    });
}

spall_status spall_body_contacts(spall_world world, spall_id body, spall_contact** contacts, size_t* count) {
    return give_list(contacts, count, [&] {
        return mapped(value_of(HeldWorld(world)->world().contacts(id_of<BodyId>(body))), [](const BodyContact& each) {
            return spall_contact{to_c(each.other), to_c(each.point), to_c(each.normal), to_c(each.force)};
        });
    });
}

spall_status spall_world_overlap(spall_world world, const char* options, spall_id** bodies, size_t* count) {
    return give_list(bodies, count, [&] {
        const Options given(options);
        const Json item = given.root();
        item.allow_keys(joined_keys(shape_keys, {"position", "rotation", "mask"}));
        return to_c(
            value_of(HeldWorld(world)->world().overlap(read_shape(item), read_pose(item), read_filter(item).mask)));
    });
}
