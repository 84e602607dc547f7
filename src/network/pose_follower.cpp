#include "network/pose_follower.h"

namespace spall::net {
namespace {

/// A body moves straight to a sample over this many seconds before it, and is reckoned on from the last until then.
constexpr double longest_interpolation = 0.15;
/// For so many seconds a track waits for its body. The limits bound what a server can make a client hold.
constexpr double longest_wait = 10;
constexpr std::size_t most_samples = 64, most_tracks = std::size_t{1} << 18U;
constexpr double resting_error = 2e-4;

Vec3 within_speed_limit(Vec3 velocity) {
    return velocity * std::min(1.0, limits::speed / std::max(length(velocity), 1.0));
}

} // namespace

void PoseFollower::add(const Sample& sample, double time) {
    const auto renewal = sample.name.kind == Name::Kind::piece ? renewals_.find(sample.name.slot) : renewals_.end();
    if ((renewal != renewals_.end() && time < renewal->second) ||
        (tracks_.size() >= most_tracks && !tracks_.contains(sample.name)))
        return;
    auto& samples = tracks_[sample.name].samples;
    const auto later = std::ranges::find_if(samples, [&](const auto& each) { return each.first >= time; });
    if (later != samples.end() && later->first == time) return;
    samples.insert(later, {time, sample});
    if (samples.size() > most_samples) samples.erase(samples.begin());
}

void PoseFollower::renew_instance(std::uint32_t slot, double time) {
    renewals_[slot] = time;
    grouped_for_.reset();
    for (auto& [name, track] : tracks_) {
        if (name.kind != Name::Kind::piece || name.slot != slot) continue;
        std::erase_if(track.samples, [&](const auto& each) { return each.first < time; });
        track.body = {};
    }
}

bool PoseFollower::review_tracks(const WorldImpl& world, double time) {
    bool changed = false;
    for (auto entry = tracks_.begin(); entry != tracks_.end();) {
        auto& [samples, body] = entry->second;
        while (samples.size() > 1 && samples[1].first <= time) samples.erase(samples.begin());
        if (!body && !samples.empty() && samples.front().first <= time) {
            body = body_named(world, entry->first);
            changed = changed || bool(body);
        }
        const bool is_over = body
                                 ? !world.contains(body)
                                 : samples.empty() || std::abs(time - samples.back().first) * server_dt_ > longest_wait;
        changed = changed || (is_over && body);
        entry = is_over ? tracks_.erase(entry) : std::next(entry);
    }
    return changed;
}

void PoseFollower::regroup(WorldImpl& world, double time) {
    WorldState& state = world.state;
    const std::array counts{state.bodies.size(), state.bonds.size(), state.bond_graph.cut_count()};
    if (!review_tracks(world, time) && grouped_for_ == counts) return;
    grouped_for_ = counts;
    const Census census(world, least_mass_);
    std::vector<const Track*> track_of(state.bodies.slot_count());
    std::vector<bool> is_tracked(track_of.size()); // By leader.
    for (const auto& [name, track] : tracks_) {
        if (!track.body || !census.is_streamed(track.body.index)) continue;
        track_of[track.body.index] = &track;
        is_tracked[census.leader(track.body.index)] = true;
    }
    led_.clear();
    std::vector<Slot> changed;
    state.bodies.for_each([&](Slot body) {
        const Slot leader = census.leader(body);
        const bool is_led = is_tracked[leader];
        if (std::exchange(state.bodies[body].led, is_led) != is_led) {
            changed.push_back(body);
            // What is let go keeps its velocity, and what is taken over stops unless it is steered.
            is_led ? void(state.steered[world.id(body)] = false) : void(state.steered.erase(world.id(body)));
        }
        if (!is_led) return;
        const bool is_anchored = census.is_anchored(body);
        const std::optional<Pose> unbent =
            is_anchored || track_of[leader] != nullptr ? census.unbent_pose(body, {}) : std::nullopt;
        if (track_of[body] != nullptr) {
            led_.push_back({world.id(body), track_of[body]});
        } else if (unbent) {
            led_.push_back({world.id(body), is_anchored ? nullptr : track_of[leader], *unbent});
        } else {
            led_.push_back({world.id(body), nullptr, world.motion(body).pose});
        }
    });
    world.renew_bodies(changed);
}

Pose PoseFollower::pose_at(const Led& led, double time, Vec3 gravity) const {
    if (led.track == nullptr) return led.offset;
    const auto& samples = led.track->samples;
    const auto next = std::ranges::find_if(samples, [&](const auto& each) { return each.first > time; });
    if (next == samples.begin()) return next->second.motion.pose * led.offset;
    const auto& [since, last] = *std::prev(next);
    const double start =
        next == samples.end() ? time : std::max(since, next->first - longest_interpolation / server_dt_);
    const Pose reckoning = reckoned(last, (std::min(time, start) - since) * server_dt_, gravity);
    if (time <= start) return reckoning * led.offset;
    return interpolate(reckoning, next->second.motion.pose, (time - start) / (next->first - start)) * led.offset;
}

void PoseFollower::steer(WorldImpl& world, double time, double next, double kept) const {
    const StepSettings& settings = world.state.settings;
    for (const Led& led : led_) {
        if (!world.contains(led.body)) continue;
        const Pose shown = world.motion(led.body.index).pose;
        const Pose now = pose_at(led, time, settings.gravity), then = pose_at(led, next, settings.gravity);
        if (now == then && mismatch(shown, now, 1) < resting_error) continue;
        const Vec3 position = then.position + (shown.position - now.position) * kept;
        const Quat rotation =
            from_rotation_vector(to_rotation_vector(shown.rotation * inverse(now.rotation)) * kept) * then.rotation;
        world.backend->set_motion(
            led.body.index, {shown, within_speed_limit((position - shown.position) / settings.dt),
                             within_speed_limit(to_rotation_vector(rotation * inverse(shown.rotation)) / settings.dt)});
        // The world stops it after the step, unless it is steered again.
        world.state.steered[led.body] = true;
    }
}

void PoseFollower::place(WorldImpl& world, double time) const {
    for (const Led& led : led_) {
        world.backend->set_motion(led.body.index, {pose_at(led, time, world.state.settings.gravity)});
        world.note_placed(led.body.index);
    }
}

} // namespace spall::net
