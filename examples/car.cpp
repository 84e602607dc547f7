// Drives a car into a concrete block, and listens for what comes off.
#include <spall/scene.h>
#include <spall/vehicle.h>

#include <cstdio>

namespace {

int fail(const spall::Error& error) {
    std::fprintf(stderr, "%s\n", error.message.c_str());
    return 1;
}

} // namespace

int main() {
    const auto design = spall::built_in_vehicle("sedan");
    if (!design) return fail(design.error());
    const auto model = spall::make_vehicle_model(*design);
    if (!model) return fail(model.error());

    spall::World world;
    const auto block =
        world.add_body({.shape = spall::Box{{4, 2, 1}}, .position = {0, 1, 30}, .motion = spall::Motion::fixed});
    if (!block) return fail(block.error());
    const auto car = world.add_vehicle({.model = *model});
    if (!car) return fail(car.error());
    if (const auto driven = world.drive(*car, {.throttle = 1}); !driven) return fail(driven.error());

    for (int step = 0; step < 300; ++step) {
        if (const auto stepped = world.step(); !stepped) return fail(stepped.error());
        // A game would now draw each of world.skins(*car) at its pose, and upload a mesh whose pointer has changed.
        for (const spall::VehicleEvent& event : world.events().vehicles) {
            if (event.kind == spall::VehicleEventKind::detach)
                std::printf("%s came off\n", world.state(*car)->parts[event.part].name.c_str());
        }
    }
    const double crush = world.state(*car)->crush;
    std::printf("the car is %.2f m shorter\n", crush);
    return crush > 0.1 ? 0 : 1;
}
