#include "buildings/damage/support.h"

#include "core/lists.h"

#include <numeric>

namespace spall {

SupportGraph::SupportGraph(const BuildingDef& def)
    : first_link_(def.parts.size() + 1), links_(2 * def.connections.size()), max_lateral_steps_(def.max_lateral_steps) {
    for (const Connection& connection : def.connections) {
        ++first_link_[connection.part];
        ++first_link_[connection.other];
    }
    std::partial_sum(first_link_.begin(), first_link_.end(), first_link_.begin());
    for (const Connection& connection : def.connections) {
        const bool rests = connection.kind == ConnectionKind::rests;
        links_[--first_link_[connection.part]] = {connection.other, rests ? Role::rests_on : Role::tied};
        links_[--first_link_[connection.other]] = {connection.part, rests ? Role::carries : Role::tied};
    }
    for (std::uint32_t part = 0; part < def.parts.size(); ++part) {
        if (def.parts[part].anchor) anchors_.push_back(part);
    }
}

std::vector<std::uint32_t> SupportGraph::unsupported(const BuildingDamage& damage) const {
    std::vector<std::uint8_t> settled(first_link_.size() - 1);
    for (const PartDamage& entry : damage.parts) settled[entry.part] = entry.state == PartState::gone;

    // Each round takes all that is reachable with one more lateral step.
    std::vector<std::uint32_t> reached = anchors_, across_ties;
    for (int steps = 0; steps <= max_lateral_steps_ && !reached.empty(); ++steps) {
        while (!reached.empty()) {
            const std::uint32_t part = reached.back();
            reached.pop_back();
            if (settled[part]) continue;
            settled[part] = 1;
            for (const Link& link : links(part)) {
                if (settled[link.other] || link.role == Role::rests_on) continue;
                (link.role == Role::carries ? reached : across_ties).push_back(link.other);
            }
        }
        reached.swap(across_ties);
    }

    return filtered(tabulated(std::uint32_t(settled.size())), [&](std::uint32_t part) { return !settled[part]; });
}

} // namespace spall
