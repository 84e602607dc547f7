#include "network/messages.h"

#include "world/saved_types.h"

namespace spall::net {
namespace {

constexpr Format join_format{"SPALLJON", "join", 1};
constexpr double position_unit = 1.0 / 512, speed_unit = 1.0 / 32, spin_unit = 1.0 / 64, cavity_unit = 1e-5;
constexpr double largest_cavity = 1e4;

void code(Coder& coder, Name& name) {
    bool is_piece = name.kind == Name::Kind::piece, is_plain = name.kind == Name::Kind::plain;
    coder.flag(is_piece);
    if (!is_piece) coder.flag(is_plain);
    name.kind = is_piece ? Name::Kind::piece : is_plain ? Name::Kind::plain : Name::Kind::numbered;
    if (name.kind != Name::Kind::numbered) coder.whole(name.slot, is_piece ? 2 : 9);
    bool is_shard = name.number > UINT32_MAX;
    if (name.kind == Name::Kind::numbered) coder.flag(is_shard);
    coder.whole(name.number, is_piece ? 9 : is_plain ? 17 : is_shard ? 41 : 7);
}

template <class Tag> void code(Coder& coder, Id<Tag>& id) {
    coder.whole(id.index, 4);
    coder.whole(id.generation, 2);
}

void code_velocities(Coder& coder, BodyMotion& motion) {
    bool moves = std::max(largest(absolute(motion.velocity)) / speed_unit,
                          largest(absolute(motion.angular_velocity)) / spin_unit) >= 0.5;
    coder.flag(moves);
    if (!moves) motion = {motion.pose};
    if (!moves) return;
    coder.vector(motion.velocity, speed_unit, 5, limits::speed);
    coder.vector(motion.angular_velocity, spin_unit, 5, limits::speed);
}

void code(Coder& coder, std::vector<Sample>& samples) {
    Vec3 previous;
    coder.list(samples, [&](Sample& sample) {
        code(coder, sample, previous);
        previous = sample.motion.pose.position;
    });
}

void code(Coder& coder, InstanceChanges& changes) {
    code(coder, changes.id);
    std::uint64_t stamp = changes.id.stamp;
    coder.bits(stamp, 32);
    changes.id.stamp = static_cast<std::uint32_t>(stamp);
    coder.flag(changes.renewed);
    coder.flag(changes.rebuilt);
    coder.whole(changes.bond_count, 10);
    for (auto* list : {&changes.broken, &changes.crushed, &changes.removed}) coder.indices(*list);
}

/// A cut must come out the same, so nothing of the blow is rounded.
void code(Coder& coder, BlowRecord& record) {
    Blow& blow = record.past.blow;
    coder.bits(record.past.seed, 64);
    coder.exact(blow.point);
    coder.exact(blow.impulse);
    coder.exact(blow.energy);
    coder.exact(blow.force);
    coder.flag(blow.from_collision);
    auto cells = static_cast<std::uint32_t>(blow.cells);
    coder.whole(cells, 0);
    blow.cells = static_cast<int>(std::min<std::uint32_t>(cells, INT32_MAX));
    if (coder.reading() && !check_loaded(blow)) coder.fail();
    coder.indices(record.shards);
    coder.vector(record.velocity, speed_unit, 5, limits::speed);
    coder.real(record.spread, speed_unit, 5, limits::speed);
}

void code(Coder& coder, Cavity& cavity) {
    coder.vector(cavity.pose.position, cavity_unit, 15, limits::coordinate);
    coder.rotation(cavity.pose.rotation);
    for (double* size : {&cavity.length, &cavity.first_radius, &cavity.last_radius}) {
        *size = std::max(*size, cavity_unit);
        coder.real(*size, cavity_unit, 11, largest_cavity);
    }
    coder.real(cavity.crack_length, 100 * cavity_unit, 0, largest_cavity);
    coder.bits(cavity.seed, 8);
    if (coder.reading() && !check_loaded(cavity)) coder.fail();
}

std::uint32_t checksum(std::span<const std::uint8_t> bytes, std::uint64_t session) {
    return static_cast<std::uint32_t>(
        hash_letters(session, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

} // namespace

void code(Coder& coder, Sample& sample, Vec3 previous) {
    code(coder, sample.name);
    coder.vector(sample.motion.pose.position, position_unit, 11, limits::coordinate, previous);
    coder.rotation(sample.motion.pose.rotation);
    code_velocities(coder, sample.motion);
    coder.flag(sample.falling);
}

void code(Coder& coder, HoleRecord& record) {
    code(coder, record.name);
    coder.list(record.cavities, [&](Cavity& cavity) { code(coder, cavity); });
}

void code(Coder& coder, Changes& changes) {
    const auto each = [&](auto& item) { code(coder, item); };
    coder.whole(changes.step, 14);
    coder.list(changes.removed_instances, each);
    coder.list(changes.instances, each);
    coder.list(changes.bodies, each);
    coder.list(changes.bonds, each);
    coder.list(changes.joints, each);
    coder.list(changes.blows, each);
    coder.list(changes.holes, each);
    coder.list(changes.launches, [&](Sample& launch) {
        code(coder, launch.name);
        code_velocities(coder, launch.motion);
    });
}

void code(Coder& coder, Join& join) {
    coder.exact(join.dt);
    coder.exact(join.least_mass);
    if (!(join.dt >= 1e-7 && join.dt <= 1)) coder.fail();
    code(coder, join.changes);
    code(coder, join.samples);
}

void code(Coder& coder, Packet& packet) {
    coder.whole(packet.number, 14);
    coder.whole(packet.step, 14);
    coder.list(packet.fragments, [&](Fragment& fragment) {
        coder.whole(fragment.number, 10);
        coder.flag(fragment.last);
        std::uint64_t size = fragment.bytes.size();
        coder.bits(size, 7);
        if (size > fragment_bytes) return coder.fail();
        fragment.bytes.resize(static_cast<std::size_t>(size));
        for (std::uint8_t& byte : fragment.bytes) {
            std::uint64_t wide = byte;
            coder.bits(wide, 8);
            byte = static_cast<std::uint8_t>(wide);
        }
    });
    code(coder, packet.samples);
}

void code(Coder& coder, Acknowledgement& acknowledgement) {
    coder.whole(acknowledgement.newest, 14);
    coder.bits(acknowledgement.received, 64);
}

Bytes sealed(Bytes bytes, std::uint64_t session) {
    const std::uint32_t sum = checksum(bytes, session);
    for (unsigned i = 0; i < seal_bytes; ++i) bytes.push_back(static_cast<std::uint8_t>(sum >> (8 * i)));
    return bytes;
}

Result<std::span<const std::uint8_t>> unsealed(std::span<const std::uint8_t> bytes, std::uint64_t session,
                                               std::string_view what) {
    if (bytes.size() < seal_bytes || bytes.size() > most_packet_bytes)
        return Error{concat("no ", what, " has ", bytes.size(), " bytes")};
    const auto contents = bytes.first(bytes.size() - seal_bytes);
    if (std::ranges::equal(sealed({contents.begin(), contents.end()}, session), bytes)) return contents;
    return Error{concat("the ", what, " is damaged, or of another session: its checksum does not match")};
}

Bytes wrap_join(Bytes contents) { return encode(join_format, contents); }

Result<Bytes> unwrap_join(std::span<const std::uint8_t> bytes) {
    if (bytes.size() > most_message_bytes) return Error{concat("a join has at most ", most_message_bytes, " bytes")};
    Bytes contents;
    SPALL_TRY(decode(join_format, bytes, contents));
    return contents;
}

std::uint64_t session_of(std::span<const std::uint8_t> join) { return checksum_of(join); }

} // namespace spall::net
