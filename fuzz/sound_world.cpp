#include "targets.h"

#include "core/algebra.h"

#include <spall/world.h>

namespace spall::fuzz {

void insist_on_a_sound_world(World& world) {
    for (const BodyId body : world.bodies()) {
        const BodyState state = *world.state(body);
        insist(is_finite(state.position) && is_finite(state.velocity) && is_finite(state.angular_velocity),
               "a body's motion is not finite");
    }
    static_cast<void>(world.raycast({{0, 9, 0}, {0, -1, 0}}));
    const auto bytes = world.save();
    insist(bool(bytes), "the world cannot be saved");
    const auto continuation = world.resume(*bytes);
    if (!continuation) insist(false, "its own save is refused: " + continuation.error().message);
}

} // namespace spall::fuzz
