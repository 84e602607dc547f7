// The client's end. Damage and poses are shown on one clock, which runs a little behind the server's.
#include "core/elementary.h"
#include "network/pose_follower.h"
#include "network/replay.h"

#include <spall/network.h>

namespace spall {
namespace {

/// The clock takes this share of each packet's news of the time, and runs at most this much fast or slow to do so.
constexpr double clock_gain = 0.1, greatest_slew = 0.2;
/// Further out than this many seconds, it is set.
constexpr double greatest_drift = 0.5;

} // namespace

struct Receiver::Impl {
    ReceiverDef def;
    double server_dt = 0;
    std::uint64_t session = 0;
    net::PoseFollower follower;

    double clock = 0, correction = 0; ///< In the server's steps.
    net::Acknowledgement heard;
    std::map<std::uint64_t, net::Fragment> fragments; ///< Those that have come before their turn.
    std::uint64_t next_fragment = 0;
    Bytes partial;
    std::optional<net::Changes> next_changes;

    void note_arrival(const net::Packet& packet) {
        if (packet.number <= heard.newest) {
            if (heard.newest - packet.number < 64) heard.received |= std::uint64_t{1} << (heard.newest - packet.number);
            return;
        }
        const std::uint64_t gap = packet.number - std::exchange(heard.newest, packet.number);
        heard.received = (gap < 64 ? heard.received << gap : 0) | 1U;
        const double lag = double(packet.step) - def.delay / server_dt - clock;
        const bool is_far = std::abs(lag) * server_dt > greatest_drift + def.delay;
        correction = is_far ? 0 : correction + (lag - correction) * clock_gain;
        if (is_far) clock += lag;
    }

    /// Leaves `next_changes` empty if they have not all come.
    Status assemble() {
        while (!next_changes && !fragments.empty() && fragments.begin()->first == next_fragment) {
            const net::Fragment fragment = std::move(fragments.extract(next_fragment++).mapped());
            if (partial.size() <= net::most_message_bytes)
                partial.insert(partial.end(), fragment.bytes.begin(), fragment.bytes.end());
            if (!fragment.last) continue;
            SPALL_TRY_ASSIGN(next_changes, net::read<net::Changes>(std::exchange(partial, {}), "server's damage"));
        }
        return {};
    }

    Status replay_what_is_due(World& world, std::vector<net::Sample>& launches) {
        for (;;) {
            SPALL_TRY(assemble());
            if (!next_changes || double(next_changes->step) > clock) return {};
            SPALL_TRY(net::check_fit(WorldAccess::of(world), *next_changes));
            const net::Changes changes = *std::exchange(next_changes, {});
            for (const net::InstanceChanges& each : changes.instances) {
                if (each.renewed && world.contains(each.id))
                    follower.renew_instance(each.id.index, double(changes.step));
            }
            launches.insert(launches.end(), changes.launches.begin(), changes.launches.end());
            SPALL_TRY(net::replay(world, changes));
        }
    }
};

namespace {

/// Null unless the client's own physics moves it.
BodyId loose_body(net::WorldImpl& world, const net::Name& name) {
    const BodyId body = net::body_named(world, name);
    const bool is_loose = body && world.type(body.index).dynamic() && !world.state.bodies[body.index].led &&
                          !world.free_islands({&body.index, 1}).empty();
    return is_loose ? body : BodyId{};
}

} // namespace

Receiver::Receiver(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Receiver::Receiver(Receiver&&) noexcept = default;
Receiver& Receiver::operator=(Receiver&&) noexcept = default;
Receiver::~Receiver() = default;

Result<Receiver> Receiver::join(World& world, std::span<const std::uint8_t> join_bytes, const ReceiverDef& def) {
    SPALL_TRY(first_failure({check_range("delay", def.delay, 0, 1), check_range("blend", def.blend, 1e-3, 10)}));
    SPALL_TRY_ASSIGN(const Bytes contents, net::unwrap_join(join_bytes));
    SPALL_TRY_ASSIGN(net::Join join, net::read<net::Join>(contents, "join"));
    net::WorldImpl& impl = WorldAccess::of(world);
    SPALL_TRY(first_failure({impl.check_prompt("receivers"), net::check_fit_of_join(impl, join.changes)}));
    net::invert_join(impl, join.changes);
    SPALL_TRY(net::replay(world, join.changes));

    auto self = std::make_unique<Impl>(
        Impl{def, join.dt, net::session_of(join_bytes), {join.dt, join.least_mass}, double(join.changes.step)});
    // What broke before it joined is no news. What came and went is, to whoever draws it.
    impl.place_events();
    Events& events = impl.state.gathering.events;
    events = {.added = std::move(events.added),
              .removed = std::move(events.removed),
              .arrived = std::move(events.arrived),
              .holes = std::move(events.holes),
              .removed_user_data = std::move(events.removed_user_data)};
    impl.state.gathering.placed_breaks = 0;

    const net::Census census(impl, join.least_mass);
    std::vector<BodyId> resting;
    for (const net::Sample& sample : join.samples) {
        const BodyId body = net::body_named(impl, sample.name);
        if (!body || census.is_streamed(body.index)) {
            self->follower.add(sample, self->clock);
        } else if (loose_body(impl, sample.name)) {
            const Pose frame = impl.type(body.index).frame_pose(sample.motion.pose);
            // What has fallen to the end of the world stays where it was built.
            if (!world.set_pose(body, frame) ||
                !world.set_velocity(body, sample.motion.velocity, sample.motion.angular_velocity))
                continue;
            if (sample.motion.velocity == Vec3{} && sample.motion.angular_velocity == Vec3{} &&
                impl.state.bodies[body.index].debris)
                resting.push_back(body);
        }
    }
    self->follower.regroup(impl, self->clock);
    self->follower.place(impl, self->clock);
    for (const BodyId body : resting) {
        if (impl.state.settings.sleep) SPALL_TRY(world.put_to_sleep(body));
    }
    return Receiver(std::move(self));
}

Status Receiver::receive(std::span<const std::uint8_t> bytes) {
    Impl& self = *impl_;
    SPALL_TRY_ASSIGN(const auto contents, net::unsealed(bytes, self.session, "packet"));
    SPALL_TRY_ASSIGN(net::Packet packet, net::read<net::Packet>(contents, "packet"));
    const auto is_too_early = [&](const net::Fragment& fragment) {
        return fragment.number >= self.next_fragment + net::fragment_window;
    };
    if (std::ranges::any_of(packet.fragments, is_too_early))
        return Error{"too much of the server's damage is waiting: call update"};
    self.note_arrival(packet);
    for (net::Fragment& fragment : packet.fragments) {
        if (fragment.number >= self.next_fragment) self.fragments.try_emplace(fragment.number, std::move(fragment));
    }
    for (const net::Sample& sample : packet.samples) self.follower.add(sample, double(packet.step));
    return {};
}

Bytes Receiver::acknowledgement() const {
    net::Acknowledgement heard = impl_->heard;
    return net::sealed(net::bytes_of(heard), ~impl_->session);
}

Status Receiver::update(World& world) {
    Impl& self = *impl_;
    net::WorldImpl& impl = WorldAccess::of(world);
    if (!impl.state.follower) return Error{"only a follower can be updated from a server"};
    std::vector<net::Sample> launches;
    Status status = self.replay_what_is_due(world, launches);
    self.follower.regroup(impl, self.clock);
    for (const auto& [name, motion, falling] : launches) {
        if (const BodyId body = loose_body(impl, name))
            status = first_failure({status, world.set_velocity(body, motion.velocity, motion.angular_velocity)});
    }
    const double pace = world.dt() / self.server_dt;
    const double slew = std::clamp(self.correction, -greatest_slew * pace, greatest_slew * pace);
    self.correction -= slew;
    const double time = std::exchange(self.clock, self.clock + pace + slew);
    self.follower.steer(impl, time, self.clock, portable::exp(-world.dt() / self.def.blend));
    return status;
}

double Receiver::server_step() const { return impl_->clock; }

} // namespace spall
