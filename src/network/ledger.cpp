#include "network/ledger.h"

namespace spall::net {

class Ledger::Survey {
public:
    Survey(Ledger& ledger, const WorldImpl& world, const Census& census, const std::vector<bool>& left_out)
        : told_(ledger), world_(world), state_(world.state), census_(census), left_out_(left_out) {}

    Changes run() {
        changes_.step = state_.steps;
        sort_unique(told_.crushed_);
        told_.instances_.resize(state_.instances.slot_count());
        for (Instance& told : told_.instances_) {
            if (!told.id || state_.instances.contains(told.id)) continue;
            changes_.removed_instances.push_back(told.id);
            told = {};
        }
        state_.instances.for_each([&](Slot slot) { compare_instance(slot); });
        if (compare_bodies()) compare_blows();
        const auto holds = [&](BondId bond) {
            return !state_.bonds[bond.index].instance && state_.bond_graph.intact(bond.index);
        };
        changes_.bonds = compare_links(told_.bonds_, filtered(state_.bonds.ids(), holds));
        const auto is_intact = [&](JointId joint) { return state_.joint_graph.intact(joint.index); };
        changes_.joints = compare_links(told_.joints_, filtered(state_.joints.ids(), is_intact));
        sort_unique(launched_);
        if (told_.joined_)
            changes_.launches =
                mapped(launched_, [&](Slot body) { return Sample{name_of(world_, body), world_.motion(body)}; });
        return std::move(changes_);
    }

private:
    bool is_kept(BodyId body) const { return world_.contains(body) && (left_out_.empty() || !left_out_[body.index]); }

    void compare_instance(Slot slot) {
        const InstanceRecord& record = state_.instances[slot];
        if (!record.members) return;
        const auto& [bodies, bonds] = *record.members;
        Instance& told = told_.instances_[slot];
        InstanceChanges found{state_.instances.id(slot), told.members != record.members,
                              told.members && told.members != record.members, std::uint32_t(bonds.size())};
        if (found.renewed)
            told = {found.id, record.members, std::vector<bool>(bonds.size()), std::vector<bool>(bodies.size())};
        for (std::uint32_t i = 0; i < bonds.size(); ++i) {
            if (told.broken[i] || (state_.bonds.contains(bonds[i]) && state_.bond_graph.intact(bonds[i].index)))
                continue;
            told.broken[i] = true;
            found.broken.push_back(i);
            for (const BodyId end : {bodies[record.blueprint->bonds[i].a], bodies[record.blueprint->bonds[i].b]}) {
                if (world_.contains(end) && world_.type(end.index).dynamic() && !census_.is_streamed(end.index))
                    launched_.push_back(census_.leader(end.index));
            }
        }
        for (std::uint32_t i = 0; i < bodies.size(); ++i) {
            if (told.gone[i] || is_kept(bodies[i])) continue;
            told.gone[i] = true;
            (std::ranges::binary_search(told_.crushed_, bodies[i]) ? found.crushed : found.removed).push_back(i);
        }
        if (found.renewed || !found.broken.empty() || !found.crushed.empty() || !found.removed.empty())
            changes_.instances.push_back(std::move(found));
    }

    /// Returns whether any has taken a blow, or come of one.
    bool compare_bodies() {
        bool struck = false;
        told_.bodies_.resize(state_.bodies.slot_count());
        for (Slot slot = 0; slot < told_.bodies_.size(); ++slot) {
            Body& told = told_.bodies_[slot];
            if (told.id && !world_.contains(told.id)) {
                if (told.is_reported) changes_.bodies.push_back(told.name);
                told = {};
            }
            if (!state_.bodies.used(slot)) continue;
            const BodyRecord& record = state_.bodies[slot];
            if (!told.id)
                told = {world_.id(slot), name_of(world_, slot), !record.instance && !is_numbered_by_user(record)};
            if (!told_.joined_ && told.name.kind == Name::Kind::plain && is_kept(told.id))
                changes_.bodies.push_back(told.name);
            if (told.blows != record.blows) {
                told.blows = record.blows;
                struck = true;
            }
            const std::size_t cavities = record.holes ? record.holes->cavities.size() : 0;
            if (cavities > told.cavities && is_kept(told.id)) {
                const auto fresh = std::span(record.holes->cavities).subspan(told.cavities);
                changes_.holes.push_back({told.name, {fresh.begin(), fresh.end()}});
            }
            told.cavities = cavities;
        }
        return struck;
    }

    /// Each body lists the blows on its forebears before its own, so they come out in an order that can be replayed.
    void compare_blows() {
        std::map<std::uint64_t, std::size_t> counts, last_record;
        std::map<std::uint64_t, std::vector<Slot>> shards;
        state_.bodies.for_each([&](Slot slot) {
            const BodyRecord& record = state_.bodies[slot];
            if (!record.blows) return;
            std::size_t count = 0;
            for (std::size_t i = 0; i < record.blows->size(); ++i) {
                const PastBlow& past = (*record.blows)[i];
                count = i > 0 && (*record.blows)[i - 1].seed == past.seed ? count + 1 : 1;
                if (record.network_id == shard_network_id(past.seed, record.piece) && is_kept(world_.id(slot)))
                    shards[past.seed].push_back(slot);
                if (count <= counts[past.seed]) continue;
                counts[past.seed] = count;
                if (count <= told_.blow_counts_[past.seed]) continue;
                last_record[past.seed] = changes_.blows.size();
                changes_.blows.push_back({past});
            }
        });
        told_.blow_counts_ = std::move(counts);
        for (const auto& [seed, index] : last_record) describe_shards(shards[seed], changes_.blows[index]);
    }

    void describe_shards(std::vector<Slot>& shards, BlowRecord& record) const {
        if (shards.empty()) return;
        sort_unique(shards);
        record.shards = mapped(shards, [&](Slot shard) { return state_.bodies[shard].piece; });
        sort_unique(record.shards);
        std::tie(record.velocity, record.spread) =
            scatter_of(mapped(shards, [&](Slot shard) { return world_.motion(shard).velocity; }));
    }

    template <class Handle>
    std::vector<Handle> compare_links(std::vector<Handle>& told, std::vector<Handle> intact) const {
        const auto is_lost = [&](Handle link) { return !std::ranges::binary_search(intact, link); };
        std::vector<Handle> listed = told_.joined_ ? filtered(told, is_lost) : intact;
        told = std::move(intact);
        return listed;
    }

    Ledger& told_;
    const WorldImpl& world_;
    const WorldState& state_;
    const Census& census_;
    const std::vector<bool>& left_out_;
    Changes changes_;
    std::vector<Slot> launched_;
};

void Ledger::note_events(const Events& events) {
    for (const CrushEvent& crush : events.crushes) {
        if (crush.pieces.empty()) crushed_.push_back(crush.body);
    }
}

Changes Ledger::take_changes(const WorldImpl& world, const Census& census, const std::vector<bool>& left_out) {
    Changes changes = Survey(*this, world, census, left_out).run();
    joined_ = true;
    crushed_.clear();
    return changes;
}

} // namespace spall::net
