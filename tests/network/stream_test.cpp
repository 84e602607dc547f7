// A client follows its server through packets alone.
#include "network/link.h"

#include <spall/shot.h>

namespace spall::test {
namespace {

/// Where a corner of each body over 50 kg is, by what tells it in any world. Balls are the server's alone.
std::map<std::pair<double, std::uint32_t>, Vec3> heavy_corners(const World& world) {
    std::map<std::pair<double, std::uint32_t>, Vec3> corners;
    for (const BodyId body : world.bodies()) {
        const BodyInfo info = must(world.info(body));
        if (info.mass.mass < 50 || std::holds_alternative<Sphere>(*info.shape) || info.motion == Motion::fixed)
            continue;
        corners[{info.mass.mass, info.piece}] = pose_of(world, body) * (info.mass.centre + Vec3{0.2, 0.2, 0.1});
    }
    return corners;
}

void expect_alike(const Level& server, const Level& client) {
    const auto holds = [](const World& world, BondId bond) {
        return world.contains(bond) && !world.state(bond)->broken;
    };
    for (const InstanceId instance : {server.blocks, server.bricks}) {
        const auto theirs = must(server.world.bonds(instance)), ours = must(client.world.bonds(instance));
        for (std::size_t i = 0; i < ours.size(); ++i)
            ASSERT_EQ(holds(client.world, ours[i]), holds(server.world, theirs[i])) << i;
    }
    EXPECT_EQ(holds(client.world, client.weld), holds(server.world, server.weld));
    EXPECT_EQ(must(client.world.state(client.hook)).broken, must(server.world.state(server.hook)).broken);
    EXPECT_EQ(client.world.contains(client.pane), server.world.contains(server.pane));
    if (const auto dented = must(server.world.info(server.sheet)).mesh)
        EXPECT_EQ(must(client.world.info(client.sheet)).mesh->positions, dented->positions);
    const auto theirs = heavy_corners(server.world), ours = heavy_corners(client.world);
    ASSERT_EQ(ours.size(), theirs.size());
    for (const auto& [name, corner] : theirs) EXPECT_TRUE(near(ours.at(name), corner, 0.035)) << name.first << " kg";
}

/// Balls would roll on, and keep nothing else awake.
void clear_balls(World& world) {
    for (const BodyId body : world.bodies()) {
        if (std::holds_alternative<Sphere>(*world.info(body)->shape)) must(world.remove(body));
    }
}

TEST(Stream, HeavyPiecesRestWhereTheServersDoOverAnyLinkAndWithinAnyBudget) {
    Level server;
    std::vector<Client> clients;
    const std::array rates{24000.0, 24000.0, 1500.0};
    clients.emplace_back(server.world);
    clients.emplace_back(server.world, Link{.loss = 0.3, .jitter = 12});
    clients.emplace_back(server.world, Link{.loss = 0.05, .jitter = 2},
                         SenderDef{.bytes_per_second = rates[2], .packet_bytes = 300});
    server.shoot();
    for (int step = 1; step <= 720; ++step) {
        run(server.world, 1);
        if (step == 120) clear_balls(server.world);
        for (std::size_t i = 0; i < clients.size(); ++i) {
            clients[i].follow(server.world);
            ASSERT_LE(clients[i].down.bytes, rates[i] * step / 60 + 1e-6);
            ASSERT_EQ(clients[i].level.world.report().load_solves, 0U);
        }
    }
    EXPECT_GT(server.world.stats().broken_bonds, 10U);
    EXPECT_FALSE(server.world.contains(server.pane));
    EXPECT_TRUE(must(server.world.state(server.hook)).broken);
    EXPECT_LE(clients[2].down.largest, 300U);
    for (const Client& client : clients) {
        expect_alike(server, client.level);
        EXPECT_EQ(client.level.world.stats().bodies, server.world.stats().bodies);
    }
}

TEST(Stream, AThrownCrateFollowsItsArcSmoothlyAndAnOutageEndsInNoJump) {
    for (const bool outage : {false, true}) {
        Level server;
        Client client(server.world, {.loss = 0.05, .jitter = 2});
        play(server, client, 90);
        must(server.world.set_velocity(server.crate, {0, 8, 2}));
        std::map<std::uint64_t, Vec3> path;
        double worst_error = 0, longest_stride = 0;
        for (int step = 0; step < 300; ++step) {
            client.down.loss = outage && step > 20 && step < 130 ? 1 : 0.05;
            const Vec3 before = position_of(client.level.world, client.level.crate);
            play(server, client, 1);
            path[server.world.stats().steps] = position_of(server.world, server.crate);
            const Vec3 shown = position_of(client.level.world, client.level.crate);
            longest_stride = std::max(longest_stride, length(shown - before));
            const auto then = path.find(std::uint64_t(std::lround(client.receiver.server_step())));
            if (then != path.end()) worst_error = std::max(worst_error, length(shown - then->second));
        }
        // In the outage it is left 4 m off, and a step makes up 15% of that.
        EXPECT_LT(longest_stride, outage ? 0.75 : 0.2);
        if (!outage) EXPECT_LT(worst_error, 0.35);
        EXPECT_TRUE(
            near(position_of(client.level.world, client.level.crate), position_of(server.world, server.crate), 0.012));
    }
}

TEST(Stream, AClientJoinsAtAnyMomentFromTheServerAlone) {
    Level server;
    must(server.world.shoot({.from = {0.4, 0.3, 5}}));
    server.shoot();
    std::vector<Client> clients;
    for (int step = 1; step <= 480; ++step) {
        run(server.world, 1);
        if (step == 120) clear_balls(server.world);
        if (step == 3 || step == 30 || step == 480) clients.emplace_back(server.world, Link{.loss = 0.05});
        for (Client& client : clients) client.follow(server.world);
    }
    for (const Client& client : clients) {
        EXPECT_LT(client.sender.join_bytes().size(), 3000U);
        expect_alike(server, client.level);
        EXPECT_EQ(client.level.world.stats().bodies, server.world.stats().bodies);
        EXPECT_TRUE(must(client.level.world.info(must(client.level.world.bodies(server.blocks))[0])).has_holes);
    }
    const World& last = clients.back().level.world;
    EXPECT_TRUE(last.events().breaks.empty());
    for (const BodyId brick : must(server.world.bodies(server.bricks))) {
        if (server.world.contains(brick))
            EXPECT_TRUE(near(position_of(last, brick), position_of(server.world, brick), 0.01));
    }

    const Client short_of_room(server.world, {}, {.join_bytes = clients.back().sender.join_bytes().size() - 60});
    EXPECT_LE(short_of_room.sender.join_bytes().size(), clients.back().sender.join_bytes().size() - 60);
    EXPECT_LT(short_of_room.level.world.stats().bodies, server.world.stats().bodies);
    EXPECT_EQ(heavy_corners(short_of_room.level.world).size(), heavy_corners(server.world).size());
}

TEST(Stream, ABeamThatBendsOnTheServerBendsOnTheClient) {
    World server, client = cpu_world({.follower = true});
    Asset beam = block_grid({8, 1, 1}, {0.5, 0.03, 0.3}, materials::steel);
    beam.pieces[0].fixed = true;
    std::vector<BodyId> pieces;
    for (World* world : {&server, &client})
        pieces = must(world->bodies(must(world->add(beam, {.position = {0, 3, 0}}))));
    Sender sender = must(Sender::create(server));
    Receiver receiver = must(Receiver::join(client, sender.join_bytes()));
    for (int step = 0; step < 300; ++step) {
        must(server.apply_force(pieces.back(), {0, -3000, 0}));
        run(server, 1);
        if (const Bytes packet = must(sender.packet(server)); !packet.empty()) must(receiver.receive(packet));
        must(sender.acknowledge(receiver.acknowledgement()));
        must(receiver.update(client));
        run(client, 1);
    }
    EXPECT_LT(position_of(server, pieces.back()).y, 2.8);
    for (const BodyId piece : pieces) EXPECT_TRUE(near(position_of(client, piece), position_of(server, piece), 0.03));
}

TEST(Stream, ItCarriesRemovalsRebuildsAndBodiesThatEachSideAddsUnderOneNumber) {
    Level server;
    Client client(server.world, {.loss = 0.2, .jitter = 6});
    const BodyDef grenade{
        .shape = Box{{0.1, 0.1, 0.1}}, .position = {20, 1, 0}, .velocity = {3, 0, 0}, .network_id = 7};
    const BodyId thrown = must(server.world.add_body(grenade));
    EXPECT_TRUE(refused(server.world.add_body(grenade), "network_id 7"));
    server.shoot();
    play(server, client, 90);
    add_box(client.level.world, {30, 0.5, 0});
    const BodyId seen =
        must(client.level.world.add_body({.shape = grenade.shape, .position = {0, 9, 9}, .network_id = 7}));
    clear_balls(server.world);
    must(server.world.remove(server.crate));
    must(server.world.rebuild(server.blocks));
    play(server, client, 300);
    EXPECT_TRUE(near(position_of(client.level.world, seen), position_of(server.world, thrown), 0.012));
    EXPECT_FALSE(client.level.world.contains(client.level.crate));
    for (const auto& [name, corner] : heavy_corners(server.world))
        EXPECT_TRUE(near(heavy_corners(client.level.world).at(name), corner, 0.035));
    must(server.world.remove(server.bricks));
    play(server, client, 90);
    EXPECT_FALSE(client.level.world.contains(server.bricks));
}

TEST(Stream, DamageToAnInstanceThatIsNotHereYetWaitsForIt) {
    Level server;
    Client client(server.world);
    const Asset asset = block_grid({2, 1, 1}, {1, 1, 1}, materials::steel);
    const InstanceId late = must(server.world.add(asset, {.position = {30, 0, 0}}));
    must(server.world.break_bonds(must(server.world.bonds(late))));
    EXPECT_THROW(play(server, client, 30), std::runtime_error);
    EXPECT_TRUE(refused(client.receiver.update(client.level.world), "is missing here"));
    must(client.level.world.add(asset, {.position = {30, 0, 0}}));
    play(server, client, 1);
    EXPECT_EQ(client.level.world.stats().broken_bonds, 1U);
}

TEST(Stream, WhatDoesNotFitIsRefusedAndChangesNothing) {
    Level server, leader, used({.follower = true});
    const Snapshot start = must(server.world.snapshot());
    Client client(server.world);
    const Bytes& join = client.sender.join_bytes();
    World empty = cpu_world({.follower = true});
    must(used.world.break_bond(must(used.world.bonds(used.blocks))[0]));
    EXPECT_TRUE(refused(Receiver::join(leader.world, join), "follower"));
    EXPECT_TRUE(refused(Receiver::join(empty, join), "is missing here"));
    EXPECT_TRUE(refused(Receiver::join(used.world, join), "played in"));
    EXPECT_TRUE(refused(Receiver::join(empty, std::span(join).first(40)), "damaged"));
    EXPECT_TRUE(refused(Sender::create(server.world, {.packet_bytes = 20}), "packet_bytes"));

    run(server.world, 2);
    Bytes packet = must(client.sender.packet(server.world));
    EXPECT_TRUE(refused(Client(server.world).receiver.receive(packet), "another session"));
    EXPECT_TRUE(refused(client.sender.acknowledge(packet), "checksum"));
    packet[1] ^= 4U;
    EXPECT_TRUE(refused(client.receiver.receive(packet), "checksum"));
    EXPECT_TRUE(refused(client.receiver.receive({}), "0 bytes"));
    must(server.world.restore(start));
    EXPECT_TRUE(refused(client.sender.packet(server.world), "rewound"));
}

TEST(Stream, AStreamedBodyStopsWhenItsReceiverDoesAndItsWorldCanBeSaved) {
    Level server;
    Client client(server.world);
    must(server.world.set_velocity(server.crate, {0, 8, 0}));
    play(server, client, 30);
    World later;
    EXPECT_EQ(must(later.resume(must(client.level.world.save()))), Continuation::exact);
    const Vec3 last = position_of(later, client.level.crate);
    EXPECT_GT(last.y, 1.5);
    run(later, 10);
    EXPECT_EQ(position_of(later, client.level.crate), last);
}

} // namespace
} // namespace spall::test
