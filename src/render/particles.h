// Dust and chips, thrown up by a world's events. They are only drawn, and never act on the world.
#pragma once

#include "core/random.h"
#include "render/piece_set.h"

#include <spall/world.h>

namespace spall::render {

class Particles {
public:
    static constexpr std::size_t most_puffs = 900, most_chips = 4000;

    struct Puff {
        Vec3 position, velocity;
        Vec3f colour;
        double full_radius = 0, thickness = 0, age = 0, lifetime = 1, seed = 0;

        double radius() const;
        double opacity() const;
    };

    /// `scale` is the size of what is being broken, in metres: a cup raises less dust than a barn.
    void emit(const Events& events, double scale, Looks& looks);
    void advance(double dt, Vec3 gravity, std::optional<double> ground_height);
    void clear();
    /// Lays the chips out for drawing, as scaled copies of `shard`.
    void arrange(const StoredMesh& shard, const Looks& looks);

    const std::vector<Puff>& puffs() const { return puffs_; }
    const PieceSet& chips() const { return chip_set_; }

private:
    struct Chip {
        Vec3 position, velocity, spin;
        Quat rotation;
        Vec3f size;
        std::uint32_t look = 0;
        double life_left = 0;
    };
    struct Burst {
        Vec3 point;
        MaterialKind material;
        double size, speed;
        int chips;
        double dust; ///< The expected number of puffs.
    };
    void burst(const Burst& burst, Looks& looks);

    std::vector<Puff> puffs_;
    std::vector<Chip> chips_;
    PieceSet chip_set_;
    Random random_{1};
};

} // namespace spall::render
