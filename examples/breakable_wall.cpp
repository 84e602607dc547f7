// Lays a brick wall in mortar, fires a cannonball at it, and listens for cracks.
#include <spall/builder.h>
#include <spall/world.h>

#include <cstdio>

namespace {

int fail(const spall::Error& error) {
    std::fprintf(stderr, "%s\n", error.message.c_str());
    return 1;
}

} // namespace

int main() {
    const spall::Vec3 brick{0.44, 0.14, 0.2};
    spall::Builder builder;
    for (int course = 0; course < 14; ++course) {
        for (int column = -4; column < 4; ++column) {
            const spall::Vec3 middle{(column + 0.5 * (course % 2)) * brick.x, (course + 0.5) * brick.y, 0};
            builder.add_piece(spall::Box{brick}, {middle, {}},
                              {.material = spall::materials::brick, .fixed = course == 0});
        }
    }
    builder.auto_bond({.material = spall::materials::mortar});
    const auto wall = builder.build();
    if (!wall) return fail(wall.error());

    spall::World world;
    if (const auto added = world.add(*wall); !added) return fail(added.error());
    if (const auto ball = world.fire({.from = {0, 1.2, 5}, .velocity = {0, 0, -55}}); !ball) return fail(ball.error());

    std::size_t cracks = 0;
    for (int step = 0; step < 60; ++step) {
        if (const auto stepped = world.step(); !stepped) return fail(stepped.error());
        // Each event has a point, a material and a size: enough for a sound and a puff of dust.
        cracks += world.events().breaks.size();
    }
    std::printf("%zu of %zu mortar joints cracked\n", cracks, wall->bonds.size());
    return cracks > 0 ? 0 : 1;
}
