// A pane of glass is one ordinary body until it is hit hard enough, and is only then cut, around the hit.
#include <spall/destructible.h>

#include <cstdio>

namespace {

/// The number of bodies that are left of a pane dropped on its edge.
std::size_t drop_pane(double height) {
    spall::World world;
    const spall::BodyDef pane{
        .shape = spall::Box{{0.4, 0.4, 0.01}}, .position = {0, 0.2 + height, 0}, .material = spall::materials::glass};
    if (!world.add_destructible(pane, {.max_pieces = 40})) return 0;
    for (int step = 0; step < 60; ++step) {
        if (!world.step()) return 0;
        for (const spall::FractureEvent& fracture : world.events().fractures) {
            std::printf("From %g m it breaks at step %d, into %zu pieces\n", height, step + 1, fracture.pieces.size());
        }
    }
    return world.stats().bodies;
}

} // namespace

int main() { return drop_pane(0.002) == 1 && drop_pane(3) > 1 ? 0 : 1; }
