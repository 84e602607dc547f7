// The GPU back end. Edits wait on the host until something needs their result, and then go up in batches.
// On a device that cannot wait, records and answers are those of the last step whose results have arrived.
#pragma once

#include "gpu/arrivals.h"
#include "gpu/hit_records.h"
#include "gpu/mirror.h"
#include "gpu/newcomers.h"
#include "gpu/tick_queue.h"

namespace spall::gpu {

class GpuBackend final : public Backend {
public:
    explicit GpuBackend(std::shared_ptr<GpuDevice> device) : machine_(std::move(device)) {}
    Status start();

    std::string_view name() const override { return "gpu"; }
    bool is_prompt() const override { return machine_.can_wait(); }

    Status add_bodies(std::span<const BodySetup> bodies) override;
    Status add_bonds(std::span<const BondSetup> bonds) override;
    Status add_joints(std::span<const JointSetup> joints) override;
    void remove_bodies(std::span<const Slot> slots) override;
    void remove_bonds(std::span<const Slot> slots) override { remove_ties(slots, false); }
    void remove_joints(std::span<const Slot> slots) override { remove_ties(slots, true); }
    void break_bonds(std::span<const Slot> slots) override { break_ties(slots, false); }
    void break_joints(std::span<const Slot> slots) override { break_ties(slots, true); }
    void set_bond_law(Slot slot, std::shared_ptr<const BondGeometry> geometry) override;
    void set_motor(Slot joint, const Motor& motor) override;
    void change_bodies(std::span<const BodySetup> bodies) override;
    void wake_body(Slot body) override;
    void put_to_sleep(Slot body, const StepSettings& settings) override;

    void set_motion(Slot body, const BodyMotion& motion) override;
    void apply_forces(std::span<const BodyPush> forces) override;
    void apply_impulses(std::span<const BodyPush> impulses) override;
    void apply_presses(std::span<Press> presses) override;

    Status settle(const StepSettings& settings) override;
    Status step(const StepSettings& settings, StepRecords& records) override;

    BodyMotion motion(Slot body) const override;
    Pose pose(Slot body) const override;
    void expect_questions(std::span<const Slot> bodies, std::span<const Slot> bonds) const override;
    bool asleep(Slot body) const override;
    BondReading bond_reading(Slot bond) const override;
    Load joint_load(Slot joint) const override;
    std::vector<ContactReading> contacts(Slot body) const override;
    std::span<const Slot> moved_bodies() const override;
    bool search(std::span<const Probe> probes, std::vector<Candidate>& found) const override;

    Result<std::shared_ptr<const BackendState>> snapshot() const override;
    Status restore(const BackendState& state) override;
    Status complete(SolverSave& save) const override;
    Result<Continuation> resume(const SolverContents& contents, const SolverSave& save) override;

    /// These four matter only on a device that cannot wait. While it is backed up, `step` drops its step.
    bool is_backed_up();
    /// Poses and loads come back after so many steps; with 0, only on request.
    void set_read_interval(Word steps) { read_interval_ = steps; }
    void request_state();
    /// Takes in whatever has arrived. A failure is reported by the next step.
    void receive();

    /// Adding bodies can replace it.
    GpuDevice::Buffer pose_buffer();
    Result<GpuPoseBuffer> share_poses();
    /// The card's time in each phase, or each kernel, since the last call; the first call starts the timing.
    std::vector<GpuDevice::Lap> take_times(bool by_kernel);
    std::uint64_t device_bytes() const { return machine_.total_bytes(); }

private:
    enum class EditKind : std::uint8_t { push, move, change_body, sleep, renew_tie };

    /// All that a snapshot needs of the host.
    struct HostState {
        Catalogue catalogue;
        std::vector<BodyPush> forces;
        Vec3 gravity;
        bool edited = true, blasted = false;
        bool at_rest = false; ///< Everything sleeps, so a step would change nothing.
        bool settled = true;
    };
    struct Saved;

    Status add_ties(std::span<const Tie> records, std::span<const Catalogue::TieEntry> entries);
    Status change_shape(const BodySetup& setup);
    void break_ties(std::span<const Slot> slots, bool joints);
    void remove_ties(std::span<const Slot> slots, bool joints);
    void show_motion(Slot body, const BodyMotion& motion);
    void queue(EditKind kind, const Edit& edit);
    void queue_going(std::vector<Edit>& list, Word index);
    /// Empties the list, and returns how many of it are now on the card.
    Word write_edits(std::vector<Edit>& edits) const;
    void send_comings_and_goings() const;
    void send_edits() const;
    /// Brings the card up to date with every call so far.
    void flush() const;
    /// A push may as well follow what comes and goes after it.
    void flush_all_but_pushes() const;
    void forget_copies() const;
    void forget_surroundings() const;
    void take_readings() const;
    const Reading& reading(Word index) const;
    TickRequest request_for(const StepSettings& settings);
    Status run(const TickRequest& request);
    Status run_ticks(const StepSettings& settings);
    void take_notes(const TickReport& report, StepRecords& records) const;
    Status settle_on_card(const StepSettings& settings);
    Status read_presses(std::span<Press> presses, double dt);
    void fill_records(StepRecords& records);
    template <class Field> void write_tie(Word index, std::size_t offset, const Field& field) {
        machine_.device().write(machine_.buffer(Store::ties), std::uint64_t{index} * sizeof(Tie) + offset,
                                std::as_bytes(std::span(&field, 1)));
    }
    template <class Field> void write_body(Slot slot, std::size_t offset, std::span<const Field> fields) {
        machine_.device().write(machine_.buffer(Store::bodies), std::uint64_t{slot} * sizeof(Body) + offset,
                                std::as_bytes(fields));
    }
    void note_renewal(std::vector<Word>& renewals, Word index) const;

    // A question may have to send the edits that wait, which changes nothing that a caller can see.
    mutable Machine machine_;
    mutable WorkSpace space_{machine_};
    mutable Stepper stepper_{machine_, space_};
    // What waits, in the order in which it goes up.
    mutable std::vector<Edit> broken_ties_, removed_ties_, removed_bodies_;
    mutable Arrivals arrivals_;
    mutable std::vector<Edit> edits_;
    mutable EditKind edit_kind_ = EditKind::push;
    mutable bool graph_stale_ = false, bonds_added_ = false;
    mutable bool goings_wake_ = false; ///< The copy of the velocities may still have their bodies asleep.
    mutable Status failure_;
    mutable Mirror<GpuPose> poses_{machine_, Store::poses, [this] { flush(); }};
    mutable Mirror<Velocity> velocities_{machine_, Store::velocities, [this] { flush(); }};
    mutable Mirror<Reading> readings_{machine_, Store::readings, [this] { take_readings(); }};
    mutable std::vector<Slot> moved_;
    mutable std::optional<std::vector<ManifoldRecord>> manifolds_; ///< Fetched at the first question after a change.
    mutable Word searches_ = 0, gathers_ = 0;                      ///< Since anything last moved.
    mutable bool skipped_ = false; ///< The last step was not taken, since all slept, and nothing has moved since.

    HostState host_;
    TickQueue ticks_{machine_, space_, stepper_};
    std::vector<TickReport> reports_; ///< Kept if a step fails, since it may have broken bonds.
    std::span<Press> presses_;        ///< For the next step.
    HitSorter hit_sorter_;
    Word awake_ = 0, contacts_ = 0;

    // For a device that cannot wait:
    Newcomers newcomers_;
    /// The last try at a step that knew a slot's former occupant.
    std::vector<Word> body_renewals_, tie_renewals_;
    Word read_interval_ = 1, steps_unread_ = 0;
    Status late_failure_;
};

} // namespace spall::gpu
