// What a GPU world is asked between its steps.
#include "gpu/backend.h"

#include "core/algebra.h"

#include <tuple>
#include <utility>

namespace spall::gpu {
namespace {

/// A search is a trip to the card. After so many with no change in between, a tree on the host would have been cheaper.
Word most_searches(Word bodies) { return 16 + bodies / 256; }
/// After so many trips for a few records, fetching all would have been cheaper.
constexpr Word most_gathers = 12;
/// Each is a workgroup.
constexpr std::size_t most_probes = 16384;

/// Far beyond the world, and small enough to square.
float to_length(double value) { return static_cast<float>(std::clamp(value, -1e12, 1e12)); }

Vec3f to_lengths(Vec3 v) { return {to_length(v.x), to_length(v.y), to_length(v.z)}; }

ProbeRecord probe_record(const Probe& probe) {
    return {to_lengths(probe.from),
            to_length(std::abs(probe.reach)),
            probe.direction.as<float>(),
            probe.mask,
            to_lengths(probe.half_size + Vec3{1, 1, 1} * probe.radius),
            to_length(length(probe.half_size) + probe.radius)};
}

/// How many will be found is not known beforehand, so it asks again if there were more.
Result<std::vector<Find>> run_probes(Machine& machine, std::span<const Probe> probes) {
    constexpr Word counter = word_of(offsetof(Counters, finds));
    const std::vector<ProbeRecord> records = mapped(probes, probe_record);
    SPALL_TRY(machine.reserve(Store::probes, records.size() * sizeof(ProbeRecord), "the rays"));
    machine.write<ProbeRecord>(Store::probes, 0, records);
    std::vector<Find> finds;
    Word count = 4 * Word(probes.size()) + 256;
    while (count > finds.size()) {
        SPALL_TRY(machine.reserve(Store::finds, std::uint64_t{count} * sizeof(Find), "the rays"));
        finds.resize(count);
        machine.clear_atoms(counter, counter + 1);
        machine.run("run_probes", Word(probes.size()) * group_size);
        SPALL_TRY(machine.read({machine.reading<Word>(Store::atoms, counter, {&count, 1}),
                                machine.reading<Find>(Store::finds, 0, finds)}));
    }
    finds.resize(count);
    return finds;
}

} // namespace

void GpuBackend::forget_copies() const {
    poses_.forget();
    velocities_.forget();
    readings_.forget();
    gathers_ = 0;
    forget_surroundings();
}

void GpuBackend::forget_surroundings() const {
    manifolds_.reset();
    stepper_.forget_grid();
    searches_ = 0;
    skipped_ = false;
}

BodyMotion GpuBackend::motion(Slot body) const {
    const Velocity velocity = velocities_.at(body, host_.catalogue.extent().bodies);
    return {pose(body), velocity.linear.as<double>(), velocity.angular.value.as<double>()};
}

Pose GpuBackend::pose(Slot body) const { return pose_of(poses_.at(body, host_.catalogue.extent().bodies)); }

void GpuBackend::expect_questions(std::span<const Slot> bodies, std::span<const Slot> bonds) const {
    const auto gather = [&]<class Record>(Mirror<Record>& mirror, std::vector<Word> indices, std::string_view kernel) {
        std::erase_if(indices, [&](Word index) { return mirror.holds(index); });
        if (indices.empty() || ++gathers_ > most_gathers) return;
        flush_all_but_pushes();
        std::vector<Record> records(indices.size());
        std::vector<Edit> list = mapped(indices, [](Word index) { return Edit{.slot = index}; });
        // If this fails, the questions fetch their own answers.
        if (!machine_.reserve(Store::finds, records.size() * sizeof(Record), "the events")) return;
        machine_.run(kernel, write_edits(list));
        if (!failure_ || !machine_.read({machine_.reading<Record>(Store::finds, 0, records)})) return;
        for (std::size_t i = 0; i < indices.size(); ++i) mirror.amend(indices[i], records[i]);
    };
    gather(poses_, {bodies.begin(), bodies.end()}, "gather_poses");
    gather(readings_, mapped(bonds, [&](Slot bond) { return host_.catalogue.index_of(bond, false); }),
           "gather_readings");
}

bool GpuBackend::asleep(Slot body) const {
    if (std::exchange(goings_wake_, false)) velocities_.forget();
    return velocities_.at(body, host_.catalogue.extent().bodies).asleep != 0;
}

void GpuBackend::take_readings() const {
    flush();
    machine_.run("read_ties", host_.catalogue.extent().ties);
}

const Reading& GpuBackend::reading(Word index) const { return readings_.at(index, host_.catalogue.extent().ties); }

BondReading GpuBackend::bond_reading(Slot bond) const {
    const Reading& found = reading(host_.catalogue.index_of(bond, false));
    const auto [force, torque] = std::pair(found.force, found.torque);
    return {{force.x, force.y, force.z, torque.x, torque.y, torque.z}, found.bend, found.work};
}

Load GpuBackend::joint_load(Slot joint) const {
    const Word index = host_.catalogue.index_of(joint, true);
    const Catalogue::TieEntry& tie = host_.catalogue.tie(index);
    const Reading found = reading(index);
    return {found.force.as<double>(), found.torque.as<double>(), motion(tie.a).pose * found.point.value.as<double>(),
            std::max(length(found.force) / tie.break_force, length(found.torque) / tie.break_torque)};
}

std::vector<ContactReading> GpuBackend::contacts(Slot body) const {
    if (!manifolds_) {
        flush();
        // A device that has failed gives none, and the next step reports the failure.
        Word count = 0;
        (void)machine_.read({machine_.reading<Word>(Store::atoms, history_count_word, {&count, 1})});
        manifolds_.emplace(count);
        if (count > 0) (void)machine_.read({machine_.reading<ManifoldRecord>(Store::history, 0, *manifolds_)});
        // The card lists them in no repeatable order.
        std::ranges::sort(*manifolds_, {}, [](const ManifoldRecord& m) { return std::pair(m.part_a, m.part_b); });
    }
    std::vector<ContactReading> found;
    for (const ManifoldRecord& m : *manifolds_) {
        if ((m.a != body && m.b != body) || !host_.catalogue.has_body(m.a) || !host_.catalogue.has_body(m.b)) continue;
        const float force = sum_of(m.forces);
        Vec3f arm;
        float weights = 0;
        for (std::size_t i = 0; i < m.count; ++i) {
            const auto [x, y, z, gap] = m.points[i];
            const float weight = force > 0 ? m.forces[i] : float(gap < law::contact_slop(m.thickness));
            arm += Vec3f{x, y, z} * weight;
            weights += weight;
        }
        if (weights == 0) continue;
        const double sign = m.b == body ? 1 : -1;
        found.push_back({m.b == body ? m.a : m.b, motion(m.b).pose.position + (arm / weights).as<double>(),
                         m.normal.as<double>() * sign,
                         (m.normal * force + m.friction_force.value).as<double>() * sign});
    }
    return found;
}

std::span<const Slot> GpuBackend::moved_bodies() const {
    moved_.clear();
    if (skipped_) return moved_;
    for (Slot slot = 0; slot < host_.catalogue.extent().bodies; ++slot) {
        if (host_.catalogue.has_body(slot)) moved_.push_back(slot);
    }
    return moved_;
}

bool GpuBackend::search(std::span<const Probe> probes, std::vector<Candidate>& found) const {
    if (!machine_.can_wait() || ++searches_ > most_searches(host_.catalogue.extent().bodies)) return false;
    flush();
    stepper_.file_parts();
    for (std::size_t first = 0; first < probes.size(); first += most_probes) {
        Result<std::vector<Find>> finds =
            run_probes(machine_, probes.subspan(first, std::min(most_probes, probes.size() - first)));
        if (!finds) return false;
        // A body is found once for each of its parts.
        std::ranges::sort(*finds, {}, [](const Find& find) { return std::tie(find.probe, find.body, find.distance); });
        for (const Find& find : *finds) {
            if (!found.empty() && found.back().probe == first + find.probe && found.back().body == find.body) continue;
            found.push_back({first + find.probe, find.body, find.distance, pose_of(find.pose)});
        }
    }
    return true;
}

} // namespace spall::gpu
