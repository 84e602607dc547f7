// Rays, sweeps and overlaps.
#include "values.h"

#include "player/physics_json.h"

#include <algorithm>

using namespace spall;
using namespace spall::c;

spall_status spall_world_raycast(spall_world world, const spall_ray* rays, size_t count, spall_hit* hits) {
    return call([&] {
        const HeldWorld player(world);
        std::ranges::fill(given(hits, count, "hits"), spall_hit{});
        for (const spall_ray& each : given(rays, count, "rays")) {
            if (!(each.max_distance >= 0 && each.radius >= 0))
                refuse("a ray's max_distance and radius must be 0 or more");
            const Ray ray{from_c(each.from), from_c(each.direction),
                          each.max_distance > 0 ? each.max_distance : unlimited,
                          static_cast<std::uint32_t>(~each.ignore)};
            const auto hit =
                each.radius > 0 ? player->world().sphere_sweep(ray, each.radius) : player->world().raycast(ray);
            if (hit) hits[&each - rays] = {to_c(hit->body), to_c(hit->point), to_c(hit->normal), hit->distance};
        }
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
