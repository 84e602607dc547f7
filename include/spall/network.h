// Keeps a client's world like its server's, over a link that loses, repeats and reorders datagrams.
// Both load the same level, in the same order. Spall makes and reads the bytes, and you carry them.
#pragma once

#include <spall/world.h>

namespace spall {

struct SenderDef {
    double bytes_per_second = 24000; ///< For damage and poses together, without your own headers.
    std::size_t packet_bytes = 1200;
    /// Bodies and bonded clumps of this many kilograms are streamed, as is any with a `network_id`. Lighter debris
    /// moves by each client's own physics.
    double least_mass = 50;
    double tolerance = 0.01; ///< How far, in metres, a point of a streamed body may be off before it is sent again.
    /// Past this size, a join leaves out the lightest of the debris that is not streamed, and then bullet holes.
    std::size_t join_bytes = 96000;
};

/// The server's end. It has one for each client.
class Sender {
public:
    static Result<Sender> create(const World& world, const SenderDef& def = {});
    Sender(Sender&&) noexcept;
    Sender& operator=(Sender&&) noexcept;
    ~Sender();

    /// All that had become of the level at `create`. Deliver it reliably, to `Receiver::join`.
    const Bytes& join_bytes() const;
    /// Call it after each step, and send the datagram unless it is empty. It fails once the world has been rewound,
    /// or the client has fallen megabytes behind: that client must then join again.
    Result<Bytes> packet(const World& world);
    Status acknowledge(std::span<const std::uint8_t> acknowledgement);
    /// When bytes are short, what is near to this point goes first.
    Status set_viewpoint(Vec3 point);

private:
    struct Impl;
    explicit Sender(std::unique_ptr<Impl> impl);
    std::unique_ptr<Impl> impl_;
};

struct ReceiverDef {
    double delay = 0.1; ///< Seconds by which it shows the past, so that it mostly has a later pose to move towards.
    double blend = 0.1; ///< Seconds in which an error shrinks to 1/e.
};

/// The client's end. It trusts no bytes: a packet that is refused changes nothing.
class Receiver {
public:
    /// `world` must be a follower that holds the level as it was loaded. It gets the server's damage and poses, and
    /// loses what the server no longer has. Add things of your own afterwards.
    static Result<Receiver> join(World& world, std::span<const std::uint8_t> join_bytes, const ReceiverDef& def = {});
    Receiver(Receiver&&) noexcept;
    Receiver& operator=(Receiver&&) noexcept;
    ~Receiver();

    Status receive(std::span<const std::uint8_t> packet);
    /// Send it back, unreliably, after each packet or each few.
    Bytes acknowledgement() const;
    /// Call it before each step. It breaks what is due, and steers the streamed bodies. While the server's damage
    /// names an instance that is not here yet, it fails, and that damage waits.
    Status update(World& world);
    /// The server's step that the world now shows.
    double server_step() const;

private:
    struct Impl;
    explicit Receiver(std::unique_ptr<Impl> impl);
    std::unique_ptr<Impl> impl_;
};

} // namespace spall
