// Joins, packets and acknowledgements. The first byte says which, and the checksum is added, or no change would get
// past it.
#include "targets.h"

#include "network/messages.h"

#include <spall/builder.h>
#include <spall/destructible.h>
#include <spall/network.h>
#include <spall/shot.h>

namespace spall::fuzz {
namespace {

enum Kind : std::uint8_t { join, packet, acknowledgement, kind_count };

World level(bool follower) {
    World world = *World::create({.follower = follower});
    Builder builder;
    builder.add_member({0, 0, 0}, {0, 2, 0}, {0.4, 0.4}, 3, {.material = materials::concrete});
    const BodyDef pane{.shape = Box{{1, 1, 0.01}}, .position = {3, 0.5, 0}, .material = materials::glass};
    const BodyDef crate{.shape = Box{}, .position = {6, 0.5, 0}, .network_id = 1};
    const auto bob = world.add_body({.shape = Sphere{0.2}, .position = {9, 1, 0}});
    insist(world.add(*builder.build()) && world.add_destructible(pane, {.max_pieces = 3}) && world.add_body(crate) &&
               world.add_joint({.a = *bob, .anchor = {9, 2, 0}}),
           "the level cannot be made");
    return world;
}

/// A server that has sent its first packets, with damage of every kind in them.
struct Session {
    World server = level(false), client = level(true);
    Snapshot loaded = *client.snapshot();
    Sender sender = *Sender::create(server);
    Inputs packets;

    Session() {
        const std::vector<BodyId> bodies = server.bodies();
        insist(server.shoot({.from = {0, 1, 5}}) && server.break_bonds(*server.bonds(bodies[3])) &&
                   server.apply_impact(bodies[4], {0, 0, 200}, {3, 0.5, 0}) &&
                   server.set_velocity(bodies[5], {0, 3, 0}, {1, 0, 0}) && server.remove(bodies[0]),
               "the level cannot be damaged");
        while (packets.size() < 2 && server.step()) {
            if (const Bytes bytes = *sender.packet(server); !bytes.empty()) packets.push_back(bytes);
        }
    }
};

Session& session() {
    static Session one;
    return one;
}

Status play_on(World& world, Receiver& receiver) {
    for (int step = 0; step < 12; ++step) {
        if (const Status status = receiver.update(world); !status) return refusal(status.error());
        if (const Status status = world.step(); !status) return refusal(status.error());
    }
    insist_on_a_sound_world(world);
    return {};
}

Status run(Input input) {
    if (input.empty()) return Error{"there is no kind"};
    Session& it = session();
    const Bytes contents(input.begin() + 1, input.end());
    const Bytes& first_join = it.sender.join_bytes();
    const std::uint64_t key = net::session_of(first_join);
    if (input[0] % kind_count == acknowledgement) {
        const Status status = it.sender.acknowledge(net::sealed(contents, ~key));
        return status ? status : refusal(status.error());
    }
    insist(bool(it.client.restore(it.loaded)), "a snapshot is refused");
    const bool is_join = input[0] % kind_count == join;
    auto receiver = Receiver::join(it.client, is_join ? net::wrap_join(contents) : first_join);
    if (!receiver) return refusal(receiver.error());
    if (const Status status = is_join ? Status{} : receiver->receive(net::sealed(contents, key)); !status)
        return refusal(status.error());
    return play_on(it.client, *receiver);
}

Inputs seeds() {
    const Session& it = session();
    Inputs inputs;
    const auto add = [&](Kind kind, std::span<const std::uint8_t> contents) {
        inputs.emplace_back(contents.begin(), contents.end());
        inputs.back().insert(inputs.back().begin(), kind);
    };
    add(join, *net::unwrap_join(Sender::create(it.server)->join_bytes()));
    for (const Bytes& bytes : it.packets) add(packet, std::span(bytes).first(bytes.size() - net::seal_bytes));
    net::Acknowledgement heard{2, 1};
    add(acknowledgement, net::bytes_of(heard));
    return inputs;
}

} // namespace

const Target network{run, seeds};

} // namespace spall::fuzz
