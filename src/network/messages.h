// What a server and a client say to each other, and its bytes.
#pragma once

#include "network/coder.h"
#include "world/world_impl.h"

namespace spall::net {

/// Tells a body in every world that holds the same level, whatever its id is there.
struct Name {
    enum class Kind : std::uint8_t { piece, numbered, plain };
    Kind kind = Kind::piece;
    std::uint32_t slot = 0; ///< Of a piece's instance, or of a plain body.
    /// A piece's index, a network id, or the generation of a plain body above 16 bits of its stamp.
    std::uint64_t number = 0;

    friend auto operator<=>(const Name&, const Name&) = default;
};

/// A body's motion at one of the server's steps. The pose is that of its centre of mass.
struct Sample {
    Name name;
    BodyMotion motion;
    bool falling = false; ///< Nothing but gravity acts on it.
};

/// The indices are those of the asset.
struct InstanceChanges {
    InstanceId id;
    bool renewed = false; ///< It was added since the last message, or else `rebuilt`.
    bool rebuilt = false;
    std::uint32_t bond_count = 0;
    std::vector<std::uint32_t> broken, crushed, removed;
};

struct BlowRecord {
    PastBlow past;
    /// The shards that are left of it, their mean velocity, and the root mean square of their speeds about that.
    std::vector<std::uint32_t> shards;
    Vec3 velocity;
    double spread = 0;
};

struct HoleRecord {
    Name name;
    std::vector<Cavity> cavities;
};

/// What has become of a world since the last such message or, in a join, since it was loaded. None may be lost.
struct Changes {
    std::uint64_t step = 0;
    std::vector<InstanceId> removed_instances;
    std::vector<InstanceChanges> instances;
    /// Of what belongs to no instance: those that are gone or broken. A join lists instead those that are not.
    std::vector<Name> bodies;
    std::vector<BondId> bonds;
    std::vector<JointId> joints;
    std::vector<BlowRecord> blows;
    std::vector<HoleRecord> holes;
    std::vector<Sample> launches; ///< The velocities of what has come away, and is not streamed.

    bool empty() const {
        return removed_instances.empty() && instances.empty() && bodies.empty() && bonds.empty() && joints.empty() &&
               blows.empty() && holes.empty();
    }
};

struct Join {
    double dt = 0, least_mass = 0;
    Changes changes;
    std::vector<Sample> samples;
};

inline constexpr std::size_t fragment_bytes = 96;
/// No more fragments than this may be on their way, or wait for their turn.
inline constexpr std::uint64_t fragment_window = 16384;
inline constexpr std::size_t most_message_bytes = std::size_t{1} << 23U, most_packet_bytes = 65000;

/// A part of the bytes of one `Changes`.
struct Fragment {
    std::uint64_t number = 0;
    bool last = false;
    Bytes bytes;
};

struct Packet {
    std::uint64_t number = 0, step = 0; ///< Packets count from 1.
    std::vector<Fragment> fragments;
    std::vector<Sample> samples;
};

struct Acknowledgement {
    std::uint64_t newest = 0;
    std::uint64_t received = 0; ///< Bit n stands for the packet `newest` - n.
};

/// `previous` is the position in the sample before it.
void code(Coder& coder, Sample& sample, Vec3 previous);
void code(Coder& coder, HoleRecord& record);
void code(Coder& coder, Changes& changes);
void code(Coder& coder, Join& join);
void code(Coder& coder, Packet& packet);
void code(Coder& coder, Acknowledgement& acknowledgement);

template <class Message> Bytes bytes_of(Message& message) {
    Coder coder;
    code(coder, message);
    return coder.take_bytes();
}

template <class Message> Result<Message> read(std::span<const std::uint8_t> bytes, std::string_view what) {
    Message message;
    Coder coder(bytes);
    code(coder, message);
    if (coder.finished()) return message;
    return Error{concat("the ", what, " cannot be read: it is cut short, or a number in it is out of range")};
}

/// Appends a checksum, which also tells one session's datagrams from another's. It finds damage, not forgery.
Bytes sealed(Bytes bytes, std::uint64_t session);
Result<std::span<const std::uint8_t>> unsealed(std::span<const std::uint8_t> bytes, std::uint64_t session,
                                               std::string_view what);
inline constexpr std::size_t seal_bytes = 4;

/// With the header that saves have.
Bytes wrap_join(Bytes contents);
Result<Bytes> unwrap_join(std::span<const std::uint8_t> bytes);
std::uint64_t session_of(std::span<const std::uint8_t> join);

} // namespace spall::net
