// A contact island is all that contacts, joints and live bonds connect. Each is solved whole, at a substep of its own.
// Small ones with the same substep are put in one group, so that they can share vector lanes.
#pragma once

#include "core/buckets.h"
#include "core/disjoint_sets.h"
#include "dynamics/contacts/approaches.h"
#include "dynamics/motion/pushes.h"
#include "dynamics/motion/solver_bodies.h"

namespace spall::cpu {

/// A contact between two solver bodies.
struct SolverContact : ContactEdge {
    Approach approach;
    law::Pace pace;
    float softness = 0;         ///< See `law::calm_rate`.
    std::uint32_t scramble = 0; ///< A hash of its two bodies' slots.
    float impulse = 0;          ///< Along the normal, over the slice. The motion solve sets it.
    std::uint8_t loaded = 0;    ///< How many of its points bear a load.
    bool open = false;          ///< See `OpenContacts`.
};

struct Schedule {
    int substeps = 1;
    /// Substeps between refreshes of arms, axes and inertia. Zero where only contacts act, which need none.
    int stage = 0;

    friend bool operator==(const Schedule&, const Schedule&) = default;
};

class ContactIslands {
public:
    struct Input {
        const State& state;
        SolverBodies& bodies;
        std::span<const ContactEdge> contacts;
        std::span<const Approach> approaches;
        std::span<const Push> pushes;
    };
    void find(const Input& input, const StepSettings& slice);

    std::size_t group_count() const { return groups_.size(); }
    Schedule schedule(std::size_t group) const { return groups_[group].schedule; }
    float work(std::size_t group) const { return groups_[group].work; }
    /// Whether nothing at all acts on a dynamic solver body but its own forces.
    bool is_free(std::uint32_t body) const { return island_of_[body] == none; }
    /// A body's place in its group, which begins with all the solver bodies that are not dynamic.
    std::uint32_t place(std::uint32_t body) const { return places_[body]; }

    /// The first solver body of a dynamic one's island.
    std::uint32_t root(std::uint32_t body) const { return demands_[island_of_[body]].root; }

    std::vector<SolverContact> contacts;
    // By group.
    Buckets bodies_in;            ///< Dynamic solver bodies.
    Buckets contacts_in, open_in; ///< Into `contacts`. The first leaves out the open ones.
    Buckets islands_in, joints_in;
    Buckets pushes_in; ///< Into `Input::pushes`.

    /// By dynamics/work.h: of all the substeps, and of those that no budget could have saved.
    double cost = 0, least_cost = 0;
    int most_substeps = 0;
    bool out_of_substeps = false;

private:
    static constexpr std::uint32_t none = ~0U;

    struct Demand : law::Demand {
        double highest = -unlimited, lowest = unlimited; ///< Potentials of gravity.
        float cost = 0;                                  ///< Of a substep, by dynamics/work.h.
        bool tied = false;
        std::uint32_t root = 0, group = 0;
    };
    struct Group {
        Schedule schedule;
        float work = 0;
    };

    void list_links(const Input& input, const StepSettings& slice);
    void add_stand_ins(const Input& input);
    void join(const Input& input);
    Demand& demand_at(std::uint32_t a, std::uint32_t b);
    void add_live_island(const Input& input, const Island& island);
    void add_joint(const Input& input, const Joint& joint, float time);
    law::Substeps substeps_of(const Demand& demand, const StepSettings& slice, float allowed) const;
    /// The most that any island may have, but for its barest needs, if the slice is to keep to its budget.
    float allowed_substeps(const StepSettings& slice);
    void schedule_islands(const StepSettings& slice);
    void fill_groups(const Input& input);

    DisjointSets sets_;
    float modest_work_ = 0;
    std::vector<Slot> live_islands_, joints_;
    std::vector<std::uint32_t> island_of_, places_; ///< By solver body.
    std::vector<Demand> demands_;
    std::vector<Group> groups_;
    std::vector<std::uint32_t> open_groups_;
    ParallelList<SolverContact> contact_list_;
};

} // namespace spall::cpu
