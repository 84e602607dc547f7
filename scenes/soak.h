// Random play on one world, to find what goes wrong only in long runs.
#pragma once

#include <spall/world.h>

#include <memory>

namespace spall::scenes {

/// Builds, shoots, removes and rewinds at random, and keeps the world to a few hundred bodies.
class Soak {
public:
    explicit Soak(std::uint64_t seed);
    ~Soak();

    /// Plays for some seconds, then rewinds and plays their end again. Fails if a call is refused, a body stops being
    /// finite or sinks through the ground, or the replay differs.
    Status play_round();
    const World& world() const;

private:
    struct Player;
    std::unique_ptr<Player> player_;
};

} // namespace spall::scenes
