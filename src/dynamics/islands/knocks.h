// Looks ahead from the contacts that are closing: wakes the sleepers that a knock will reach, and finds the islands
// that it may damage.
#pragma once

#include "dynamics/contacts/approaches.h"

namespace spall::cpu {

/// An island that should be live `time` from now, and for `lasting` after that.
struct Threat {
    Slot island;
    float time;
    float lasting = 0;
};

/// Whether a knock of this energy can break one of its bonds, or bend it visibly.
bool is_threatened_by(const Island& island, double energy);

class Knocks {
public:
    /// Returns whether it woke anything.
    bool spread(State& state, std::span<const ContactEdge> contacts, std::span<const Approach> approaches);

    std::span<const Threat> threats() const { return threats_; }

private:
    struct Knock {
        float energy, time;
        Slot body;
    };

    void disturb_sleeper(const State& state, Contact& contact, const Approach& approach);
    void reach(const State& state, const Knock& knock);
    /// Returns whether it is one.
    bool note_threat(const State& state, const Knock& knock);

    std::vector<Knock> heap_;
    std::vector<float> energy_of_; ///< By the first body of an island: the greatest knock that has reached it.
    std::vector<Slot> reached_, roused_;
    std::vector<Threat> threats_;
};

} // namespace spall::cpu
