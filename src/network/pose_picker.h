// Chooses the poses that one client needs most: those of which its dead reckoning is furthest off.
#pragma once

#include "network/census.h"

namespace spall::net {

class PosePicker {
public:
    explicit PosePicker(double tolerance) : tolerance_(tolerance) {}

    struct Choice {
        Slot body = 0;
        Sample sample;
        double priority = 0;
    };
    /// Most urgent first. One that is not due comes last, in turn, which heals whatever else has gone astray.
    std::vector<Choice> due(const WorldImpl& world, const Census& census, std::optional<Vec3> viewpoint, bool refresh);
    /// `sample` is as the client will read it.
    void note_sent(Slot body, const Sample& sample, std::uint64_t step);
    void note_lost(Slot body, std::uint64_t step);

private:
    struct Known {
        BodyId id;
        std::optional<Sample> sent;
        std::uint64_t step = 0; ///< When it was.
        bool lost = false;
        Vec3 velocity; ///< At the last look.
    };

    double tolerance_;
    std::vector<Known> known_;
    std::uint64_t last_step_ = 0;
    Slot next_refresh_ = 0;
};

} // namespace spall::net
