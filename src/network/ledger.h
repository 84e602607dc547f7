// What one client has been told of a world's damage. It finds the rest by comparing, so no step can be missed.
#pragma once

#include "network/census.h"

namespace spall::net {

class Ledger {
public:
    /// Remembers what went to dust in the last step, which a client then sees do so.
    void note_events(const Events& events);
    /// The first are those of a join, in which `left_out` count as removed. That list is by slot.
    Changes take_changes(const WorldImpl& world, const Census& census, const std::vector<bool>& left_out = {});

private:
    struct Instance {
        InstanceId id;
        std::shared_ptr<const InstanceMembers> members;
        std::vector<bool> broken, gone;
    };
    struct Body {
        BodyId id;
        Name name;
        bool is_reported = false; ///< When it goes. A piece is reported with its instance.
        std::size_t cavities = 0;
        std::shared_ptr<const std::vector<PastBlow>> blows;
    };
    class Survey;

    bool joined_ = false;
    std::vector<Instance> instances_;
    std::vector<Body> bodies_;
    std::vector<BondId> bonds_; ///< Like `joints_`, the intact ones that belong to no instance, in rising order.
    std::vector<JointId> joints_;
    std::map<std::uint64_t, std::size_t> blow_counts_; ///< By seed.
    std::vector<BodyId> crushed_;
};

} // namespace spall::net
