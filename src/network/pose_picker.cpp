#include "network/pose_picker.h"

namespace spall::net {
namespace {

/// A piece gets poses of its own once its island has bent by this many tolerances there.
constexpr double allowed_bend = 2;
/// In metres: what a body is taken to be off by if the client has no pose for it, and where priority has halved.
constexpr double unknown_error = 1, near_distance = 20;

} // namespace

std::vector<PosePicker::Choice> PosePicker::due(const WorldImpl& world, const Census& census,
                                                std::optional<Vec3> viewpoint, bool refresh) {
    const WorldState& state = world.state;
    const Slot count = state.bodies.slot_count();
    known_.resize(count);
    std::vector<BodyMotion> motions(count);
    std::vector<double> reaches(count);
    std::vector<Slot> streamed;
    state.bodies.for_each([&](Slot body) {
        if (!census.is_streamed(body)) return;
        streamed.push_back(body);
        motions[body] = world.motion(body);
    });
    for (const Slot body : streamed) {
        const Slot leader = census.is_anchored(body) ? body : census.leader(body);
        const double own = world.type(body).collision().reach;
        reaches[body] = std::max(reaches[body], own);
        reaches[leader] =
            std::max(reaches[leader], own + length(motions[body].pose.position - motions[leader].pose.position));
    }

    const double dt = state.settings.dt;
    const Vec3 gravity = state.settings.gravity, fall = gravity * (double(state.steps - last_step_) * dt);
    last_step_ = state.steps;
    std::vector<Choice> choices;
    std::optional<Choice> spare;
    for (const Slot body : streamed) {
        Known& known = known_[body];
        const BodyMotion& motion = motions[body];
        if (known.id != world.id(body)) known = {.id = world.id(body)};
        const Vec3 gain = motion.velocity - std::exchange(known.velocity, motion.velocity);
        const double age = double(state.steps - known.step) * dt;
        double error = unknown_error + tolerance_;
        if (known.sent) {
            error = mismatch(reckoned(*known.sent, age, gravity), motion.pose, reaches[body]);
            if (known.lost) error += unknown_error / 4 + tolerance_;
        } else if (const auto unbent = census.unbent_pose(body, motions[census.leader(body)].pose)) {
            error = mismatch(*unbent, motion.pose, reaches[body]);
            if (error <= allowed_bend * tolerance_) continue;
        }
        if (error <= tolerance_ && (!refresh || spare || body < next_refresh_)) continue;
        const double size = reaches[body], distance = viewpoint ? length(motion.pose.position - *viewpoint) : 0;
        // Its age keeps a small error from waiting for ever.
        const Choice choice{body,
                            {name_of(world, body), motion, length(gain - fall) < 0.25 * length(fall)},
                            error * std::sqrt(size) * (1 + std::min(age, 10.0)) / (1 + distance / near_distance)};
        error <= tolerance_ ? void(spare = choice) : choices.push_back(choice);
    }
    std::ranges::sort(choices, {}, [](const Choice& choice) { return std::pair(-choice.priority, choice.body); });
    if (refresh) next_refresh_ = spare ? spare->body + 1 : 0;
    if (spare) choices.push_back(*spare);
    return choices;
}

void PosePicker::note_sent(Slot body, const Sample& sample, std::uint64_t step) {
    known_[body].sent = sample;
    known_[body].step = step;
    known_[body].lost = false;
}

void PosePicker::note_lost(Slot body, std::uint64_t step) {
    if (known_[body].step == step) known_[body].lost = true;
}

} // namespace spall::net
