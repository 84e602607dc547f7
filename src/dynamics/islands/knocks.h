// Looks ahead from the contacts that are closing: wakes the sleepers that a knock will reach, and finds the islands
// that it may damage.
#pragma once

#include "core/buckets.h"
#include "dynamics/contacts/approaches.h"

#include <bit>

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

        /// By energy, which is positive, and then by body.
        std::uint64_t rank() const { return std::uint64_t{std::bit_cast<std::uint32_t>(energy)} << 32U | body; }
    };

    void disturb_sleeper(const State& state, Contact& contact, const Approach& approach);
    void reach(const State& state, const Knock& knock);
    void list_neighbours(const State& state, std::span<const ContactEdge> contacts,
                         std::span<const Approach> approaches);
    /// To all that touches `body`.
    void pass_on(const State& state, const Knock& knock, Slot body);
    /// Returns whether it is one.
    bool note_threat(const State& state, const Knock& knock);

    std::vector<Knock> heap_;
    std::vector<float> energy_of_; ///< By the first body of an island: the greatest knock that has reached it.
    std::vector<Slot> reached_, roused_;
    std::vector<Threat> threats_;
    std::vector<std::uint32_t> threat_of_; ///< By island: its place in `threats_`, from 1.
    std::vector<std::uint32_t> place_of_;  ///< By body: its place in `neighbours_`, from 1, if it was awake.
    Buckets neighbours_;                   ///< The bodies that touch each.
};

} // namespace spall::cpu
