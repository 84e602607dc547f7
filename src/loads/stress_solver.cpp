// StressSolver: checks its input, and shares the budget among the islands.
#include "asset/checks.h"
#include "core/scratch.h"
#include "core/text.h"
#include "loads/structure.h"

#include <deque>

namespace spall {
namespace loads {
namespace {

/// Of the solves that find the loads at rest for `standing_strength`.
constexpr int most_standing_solves = 64;

Status check_index(std::string_view kind, std::uint32_t index, std::size_t count) {
    return index < count ? Status{} : Error{concat("there is no ", kind, " ", index, ": the asset has ", count)};
}

/// Leaves out materials, which may be tuned between a save and its use.
std::uint64_t fingerprint_of(const Asset& asset) {
    std::uint64_t hash = 0;
    for (const Piece& piece : asset.pieces)
        hash = hash_combine(hash_real(hash, piece.pose.position), piece.fixed ? 1 : 0);
    for (const Bond& bond : asset.bonds) hash = hash_combine(hash_combine(hash, bond.a), bond.b);
    return hash;
}

Structure whole_structure(std::shared_ptr<const Blueprint> plan, const StressDef& def) {
    Structure structure{.plan = std::move(plan), .gravity = def.gravity, .last_id = 1};
    structure.pieces.resize(structure.plan->bodies.size(), {.island = 1});
    structure.bonds.resize(structure.plan->bonds.size());
    Island& all = structure.islands[1];
    all.shown = {.id = 1,
                 .pieces = tabulated(std::uint32_t(structure.pieces.size())),
                 .pose = {def.position, normalized(def.rotation)}};
    weigh(structure, all.shown);
    all.bonds = filtered(tabulated(std::uint32_t(structure.bonds.size())), [&](std::uint32_t bond) {
        return !structure.is_fixed(structure.plan->bonds[bond].a) || !structure.is_fixed(structure.plan->bonds[bond].b);
    });
    all.may_split = true;
    split(structure, 1);
    for (auto& [id, island] : structure.islands) island.shown.parent = no_island;
    return structure;
}

/// `structure` is made from `plan`, whose strengths this replaces.
Status fit_strengths(Structure& structure, Blueprint& plan, const StressDef& def) {
    const auto held =
        std::ranges::find_if(structure.islands, [](const auto& entry) { return entry.second.shown.anchored; });
    if (held == structure.islands.end())
        return Error{"standing_strength needs a fixed piece for the asset to stand on"};
    IslandSolver solver;
    for (int solves = 1; !held->second.bonds.empty() &&
                         !solver.solve(structure, held->second, std::max(def.effort, 4.0), def.tasks.get());
         ++solves) {
        if (solves == most_standing_solves)
            return Error{"the loads for standing_strength did not converge", ErrorKind::failed};
    }
    for (std::size_t i = 0; i < plan.bonds.size(); ++i) {
        BondPlan& bond = plan.bonds[i];
        fit_to_load(bond, structure.bonds[i].trial, *plan.bodies[bond.a].type, *plan.bodies[bond.b].type,
                    *def.standing_strength);
    }
    return {};
}

Status check_input(const Structure& structure, std::span<const IslandMotion> motions,
                   std::span<const PieceForce> forces) {
    for (const IslandMotion& motion : motions) {
        const auto island = structure.islands.find(motion.island);
        if (island == structure.islands.end())
            return Error{concat("there is no island ", motion.island, ": it has split, or never was")};
        Status status =
            first_failure({check_pose(motion.pose), check_velocities(motion.velocity, motion.angular_velocity)});
        if (island->second.shown.anchored) status = Error{"it is anchored, so it cannot move"};
        if (!status) return in_place(concat("island ", motion.island), status.error());
    }
    for (const PieceForce& push : forces) {
        SPALL_TRY(check_index("piece", push.piece, structure.pieces.size()));
        const Status status = first_failure({check_vector("force", push.force, limits::load),
                                             check_vector("point", push.point, limits::coordinate),
                                             check_vector("torque", push.torque, limits::load)});
        if (!status) return in_place(concat("piece ", push.piece), status.error());
    }
    return {};
}

/// An island that is still waiting for its loads keeps the forces that it has, if they are the greater, so that a
/// budget loses no hit.
void take_forces(Structure& structure, std::span<const PieceForce> forces) {
    std::vector<Vec6> given(structure.pieces.size());
    for (const PieceForce& push : forces) {
        if (structure.pieces[push.piece].removed || structure.is_fixed(push.piece)) continue;
        const Pose into = inverse(structure.islands.at(structure.pieces[push.piece].island).shown.pose);
        const Vec6 wrench = joined(into.rotation * push.force, into.rotation * push.torque);
        add_scaled(given[push.piece], wrench_from(wrench, into * push.point - structure.centre(push.piece).position),
                   1);
    }
    const auto size_of = [&](std::uint32_t piece, const Vec6& force) {
        return force == Vec6{} ? 0
                               : length(linear_part(force)) +
                                     length(angular_part(force)) / structure.plan->bodies[piece].type->size();
    };
    const auto gain = [&](std::uint32_t piece) {
        return size_of(piece, given[piece]) - size_of(piece, structure.pieces[piece].force);
    };
    for (const auto& [id, island] : structure.islands) {
        if (island.steps_waited > 0 && sum_of(island.shown.pieces, gain) < 0) continue;
        for (const std::uint32_t piece : island.shown.pieces) structure.pieces[piece].force = given[piece];
    }
}

} // namespace
} // namespace loads

struct StressSolver::Impl {
    loads::Structure structure;
    std::size_t budget = 0;
    double effort = 1;
    std::shared_ptr<TaskSystem> tasks;
    StressEvents events;
    StressReport report;
    /// By island. They keep the order of its matrix, which only saves time.
    Scratch<std::map<std::uint32_t, loads::IslandSolver>> solvers;

    /// Returns the islands that stand in its place, which may be itself.
    std::vector<std::uint32_t> split(std::uint32_t id) {
        const std::uint32_t parent = structure.islands.at(id).shown.parent;
        const auto parts = loads::split(structure, id);
        if (!parts) return {id};
        solvers.erase(id);
        // The caller never saw an island that this step has both made and split.
        const bool is_new = std::erase(events.added, id) > 0;
        if (!is_new) events.removed.push_back(id);
        for (const std::uint32_t part : *parts) {
            events.added.push_back(part);
            if (is_new) structure.islands.at(part).shown.parent = parent;
        }
        return *parts;
    }

    /// The islands take turns, a solve at a time. Those that have waited longest for one go first.
    void find_loads() {
        std::vector<std::uint32_t> ids = mapped(structure.islands, [](const auto& entry) { return entry.first; });
        std::ranges::stable_sort(ids, std::greater(),
                                 [&](std::uint32_t id) { return structure.islands.at(id).steps_waited; });
        std::deque<std::uint32_t> turns(ids.begin(), ids.end());
        for (; !turns.empty(); turns.pop_front()) {
            const std::uint32_t id = turns.front();
            loads::Island& island = structure.islands.at(id);
            const std::uint32_t waited = std::exchange(island.steps_waited, 0);
            if (is_settled(structure, island) || settle_if_unloaded(structure, island)) continue;
            island.solved_for = 0;
            if (report.solves > 0 && island.bonds.size() > budget - std::min(budget, report.work)) {
                island.steps_waited = waited + 1;
                ++report.waiting;
                continue;
            }
            ++report.solves;
            report.work += island.bonds.size();
            if (!solvers[id].solve(structure, island, effort, tasks.get())) {
                island.steps_waited = 1;
                ++report.unconverged_solves;
                ++report.waiting;
                continue;
            }
            solvers[id].judge(structure, island, events.breaks);
            for (const std::uint32_t part : split(id)) turns.push_back(part);
        }
    }

    void touch(std::uint32_t piece) {
        const auto island = structure.islands.find(structure.pieces[piece].island);
        if (island == structure.islands.end()) return;
        island->second.may_split = true;
        island->second.solved_for = 0;
    }
};

StressSolver::StressSolver(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
StressSolver::StressSolver(const StressSolver& other) : impl_(std::make_unique<Impl>(*other.impl_)) {}
StressSolver::StressSolver(StressSolver&&) noexcept = default;
StressSolver::~StressSolver() = default;

StressSolver& StressSolver::operator=(StressSolver other) noexcept {
    impl_.swap(other.impl_);
    return *this;
}

Result<StressSolver> StressSolver::create(const Asset& asset, const StressDef& def) {
    SPALL_TRY(first_failure(
        {check_pose({def.position, def.rotation}), check_vector("gravity", def.gravity, limits::acceleration),
         check_positive("budget", static_cast<double>(def.budget)), check_range("effort", def.effort, 0.1, 100)}));
    SPALL_TRY_ASSIGN(Blueprint blueprint, Blueprint::begin(asset, {.standing_strength = def.standing_strength}));
    BodyPlanner planner;
    SPALL_TRY(blueprint.extend(asset, planner, SIZE_MAX));
    const auto plan = std::make_shared<Blueprint>(std::move(blueprint));
    StressSolver solver(
        std::make_unique<Impl>(Impl{loads::whole_structure(plan, def), def.budget, def.effort, def.tasks}));
    solver.impl_->structure.fingerprint = loads::fingerprint_of(asset);
    if (def.standing_strength) SPALL_TRY(loads::fit_strengths(solver.impl_->structure, *plan, def));
    solver.impl_->events.added = solver.islands();
    return solver;
}

Status StressSolver::step(std::span<const IslandMotion> motions, std::span<const PieceForce> forces) {
    loads::Structure& structure = impl_->structure;
    SPALL_TRY(loads::check_input(structure, motions, forces));
    impl_->events = {};
    impl_->report = {};
    for (const IslandMotion& motion : motions) {
        StressIsland& island = structure.islands.at(motion.island).shown;
        island.pose = {motion.pose.position, normalized(motion.pose.rotation)};
        island.velocity = motion.velocity;
        island.angular_velocity = motion.angular_velocity;
    }
    loads::take_forces(structure, forces);
    for (const std::uint32_t id : islands()) impl_->split(id);
    impl_->find_loads();
    return {};
}

Status StressSolver::break_bonds(std::span<const std::uint32_t> bonds) {
    loads::Structure& structure = impl_->structure;
    for (const std::uint32_t bond : bonds) SPALL_TRY(loads::check_index("bond", bond, structure.bonds.size()));
    for (const std::uint32_t bond : bonds) {
        if (structure.bonds[bond].seam != loads::Seam::intact) continue;
        loads::crack(structure.bonds[bond]);
        impl_->touch(structure.plan->bonds[bond].a);
    }
    return {};
}

Status StressSolver::remove_pieces(std::span<const std::uint32_t> pieces) {
    loads::Structure& structure = impl_->structure;
    for (const std::uint32_t piece : pieces) SPALL_TRY(loads::check_index("piece", piece, structure.pieces.size()));
    for (const std::uint32_t piece : pieces) {
        structure.pieces[piece].removed = true;
        impl_->touch(piece);
    }
    for (std::size_t i = 0; i < structure.bonds.size(); ++i) {
        const BondPlan& plan = structure.plan->bonds[i];
        if (structure.pieces[plan.a].removed || structure.pieces[plan.b].removed)
            structure.bonds[i] = {.seam = loads::Seam::gone};
    }
    return {};
}

Status StressSolver::set_gravity(Vec3 gravity) {
    SPALL_TRY(check_vector("gravity", gravity, limits::acceleration));
    impl_->structure.gravity = gravity;
    return {};
}

const StressEvents& StressSolver::events() const { return impl_->events; }
const StressReport& StressSolver::report() const { return impl_->report; }

std::vector<std::uint32_t> StressSolver::islands() const {
    return mapped(impl_->structure.islands, [](const auto& entry) { return entry.first; });
}

const StressIsland* StressSolver::island(std::uint32_t id) const {
    const auto found = impl_->structure.islands.find(id);
    return found == impl_->structure.islands.end() ? nullptr : &found->second.shown;
}

const StressIsland* StressSolver::island_of(std::uint32_t piece) const {
    const std::vector<loads::LoadedPiece>& pieces = impl_->structure.pieces;
    return piece < pieces.size() && !pieces[piece].removed ? island(pieces[piece].island) : nullptr;
}

Result<StressBond> StressSolver::state(std::uint32_t bond) const {
    const loads::Structure& structure = impl_->structure;
    SPALL_TRY(loads::check_index("bond", bond, structure.bonds.size()));
    return StressBond{structure.bonds[bond].seam != loads::Seam::intact, loads::load_of(structure, bond)};
}

std::vector<float> StressSolver::utilisations() const {
    const auto used = [&](std::uint32_t bond) { return float(loads::load_of(impl_->structure, bond).utilisation); };
    return tabulated(static_cast<std::uint32_t>(impl_->structure.bonds.size()), used);
}

Bytes StressSolver::save() const { return loads::encode_structure(impl_->structure); }

Status StressSolver::resume(std::span<const std::uint8_t> save) {
    SPALL_TRY_ASSIGN(impl_->structure, loads::decode_structure(save, impl_->structure));
    impl_->events = {};
    impl_->report = {};
    impl_->solvers.clear();
    return {};
}

} // namespace spall
