// Rounds that arrive at once: see World::shoot.
#pragma once

#include <spall/ids.h>
#include <spall/math.h>

#include <cstdint>
#include <vector>

namespace spall {

/// A round that keeps its shape and flies straight. By default, a rifle's.
struct ShotDef {
    Vec3 from;
    Vec3 velocity{0, 0, -900};
    double mass = 0.004;
    double calibre = 0.0056;
    double nose = 3; ///< The radius of its ogive, in calibres: 0.5 is a ball.
    double range = unlimited;
    std::uint32_t mask = ~0U;
};

/// A round's way through one body, or through a window or a panel of a vehicle.
struct Passage {
    BodyId body; ///< It may have been shattered or ground away since.
    Vec3 entry, exit;
    double entry_speed = 0, exit_speed = 0; ///< If the second is 0, `exit` is where it came to rest.
    VehicleId vehicle;                      ///< In place of `body`.
};

struct ShotResult {
    std::vector<Passage> passages; ///< In the order of its flight.
    Vec3 velocity;                 ///< What is left after the last. Zero if it was stopped.
};

} // namespace spall
