// Copies a GPU world to the host, and back.
#include "gpu/backend.h"

#include "dynamics/solver_save.h"

namespace spall::gpu {
namespace {

/// The buffers that hold state. The rest are worked out afresh in each step.
constexpr std::array saved_stores{Store::poses,    Store::velocities, Store::bodies, Store::parts,
                                  Store::geometry, Store::history,    Store::ties,   Store::graph,
                                  Store::nodes,    Store::islands,    Store::sheets};

} // namespace

struct GpuBackend::Saved final : BackendState {
    HostState host;
    StepMemory memory;
    decltype(Counters::lasting) counters{};
    std::array<std::vector<std::byte>, saved_stores.size()> buffers;
};

Result<std::shared_ptr<const BackendState>> GpuBackend::snapshot() const {
    if (!machine_.can_wait())
        return Error{"a GPU world in a browser cannot be copied; use the CPU back end", ErrorKind::unavailable};
    flush();
    if (!failure_) return failure_.error();
    auto saved = std::make_shared<Saved>();
    saved->host = host_;
    saved->memory = stepper_.memory;
    SPALL_TRY(machine_.read({machine_.reading<Word>(Store::atoms, 0, saved->counters)}));
    for (std::size_t i = 0; i < saved_stores.size(); ++i) {
        saved->buffers[i].resize(machine_.bytes(saved_stores[i]));
        SPALL_TRY(machine_.read({machine_.reading<std::byte>(saved_stores[i], 0, saved->buffers[i])}));
    }
    return std::shared_ptr<const BackendState>(std::move(saved));
}

Status GpuBackend::restore(const BackendState& state) {
    const auto* saved = dynamic_cast<const Saved*>(&state);
    if (saved == nullptr) return Error{"the snapshot was not taken on the GPU back end"};
    for (std::size_t i = 0; i < saved_stores.size(); ++i) {
        SPALL_TRY(machine_.reserve(saved_stores[i], saved->buffers[i].size(), "the snapshot"));
    }
    SPALL_TRY(space_.provide_for(saved->host.catalogue.population(), saved->memory.manifolds));
    for (std::size_t i = 0; i < saved_stores.size(); ++i) {
        machine_.device().clear(machine_.buffer(saved_stores[i]), 0, machine_.bytes(saved_stores[i]));
        machine_.write<std::byte>(saved_stores[i], 0, saved->buffers[i]);
    }
    machine_.write<Word>(Store::atoms, 0, saved->counters);
    host_ = saved->host;
    stepper_.memory = saved->memory;
    for (std::vector<Edit>* list : {&broken_ties_, &removed_ties_, &removed_bodies_, &edits_}) list->clear();
    arrivals_ = {};
    reports_.clear();
    body_renewals_.clear();
    tie_renewals_.clear();
    awake_ = contacts_ = 0;
    graph_stale_ = bonds_added_ = false;
    failure_ = {};
    forget_copies();
    return machine_.device().status();
}

Status GpuBackend::complete(SolverSave& save) const {
    if (!machine_.can_wait()) return snapshot().error();
    flush();
    if (!failure_) return failure_;
    std::vector<Tie> ties(host_.catalogue.extent().ties);
    SPALL_TRY(machine_.read({machine_.reading<Tie>(Store::ties, 0, ties)}));
    for (Word index = 0; index < ties.size(); ++index) {
        const Catalogue::TieEntry& entry = host_.catalogue.tie(index);
        if (entry.slot == no_slot) continue;
        if (entry.joint) {
            save.joint_angles[entry.slot] = ties[index].angle;
        } else {
            save.bonds[entry.slot].plastic = bond_vector(ties[index].plastic);
        }
    }
    return {};
}

Result<Continuation> GpuBackend::resume(const SolverContents& contents, const SolverSave& save) {
    SPALL_TRY(restore(Saved{}));
    SPALL_TRY(add_contents(*this, contents));
    for (const BondSetup& bond : contents.bonds) {
        const Word index = host_.catalogue.index_of(bond.slot, false);
        const auto& saved = save.bonds[bond.slot];
        write_tie(index, offsetof(Tie, load),
                  std::array{spatial_record(saved.load), Spatial{}, spatial_record(saved.plastic)});
    }
    for (const JointSetup& joint : contents.joints)
        write_tie(host_.catalogue.index_of(joint.slot, true), offsetof(Tie, angle),
                  float(save.joint_angles[joint.slot]));
    return Continuation::approximate;
}

} // namespace spall::gpu
