// How a recorded take is written out. None of it changes the simulation. See docs/delivery.md.
#pragma once

#include <optional>
#include <vector>

namespace spall {

struct SpeedKey {
    double time = 0;  ///< Simulated seconds.
    double speed = 1; ///< Simulated seconds for each second of the output: below 1 is slow motion.
};

struct DeliveryDef {
    std::optional<double> frame_rate; ///< By default the world's steps a second.
    /// In order of time. The speed changes linearly between keys, and holds beyond the first and the last.
    std::vector<SpeedKey> speed;
    /// Keys are left out as long as no vertex is further than this many metres from where the take has it.
    double tolerance = 0.001;
    /// Shows every cut object as one mesh until it cracks. Otherwise only glass and ice are, whose cuts would show.
    bool whole = false;
    /// Leaves out the hulls and bonds, the texture of fresh faces, and vertex data that changes no pixel.
    bool compact = false;
};

} // namespace spall
