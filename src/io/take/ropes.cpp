#include "io/take/ropes.h"

#include "core/algebra.h"
#include "core/text.h"
#include "geometry/shape_mesh.h"

namespace spall {
namespace {

void add_rope(Take& take, const Rope& rope, const std::shared_ptr<const Appearance>& appearance) {
    const auto end_at = [&](const Rope::End& end, std::uint32_t step) {
        return end.track ? take.tracks[*end.track].motion->at(step).pose * end.anchor : end.anchor;
    };
    const std::uint32_t until = std::min(rope.until, take.last_step + 1);
    if (until <= rope.from) return;
    bool slackens = false;
    for (std::uint32_t step = rope.from; step < until; ++step)
        slackens |= !rope.shape.is_taut(end_at(rope.a, step), end_at(rope.b, step));

    const std::size_t count = slackens ? slack_links : 1;
    const Capsule shape{rope.shape.radius(), rope.shape.length / double(count)};
    Mesh mesh = shape_mesh(shape);
    mesh.appearance = appearance;
    const auto shared = std::make_shared<const Mesh>(std::move(mesh));
    std::vector<Track> links(count);
    for (std::uint32_t step = rope.from; step < until; ++step) {
        const std::vector<Vec3> points =
            rope.shape.points(end_at(rope.a, step), end_at(rope.b, step), take.gravity, take.has_ground, count);
        for (std::size_t i = 0; i < count; ++i) {
            Changes<Placing>& motion = *links[i].motion;
            // Turning on from the last step keeps a link from twisting about itself.
            Quat rotation = step == rope.from ? Quat{} : motion.at(step).pose.rotation;
            const Vec3 had = rotation * Vec3{0, 1, 0}, along = normalized(points[i + 1] - points[i]);
            if (along != Vec3{} && length(along - had) > 1e-9)
                rotation = normalized(rotation_between(had, along) * rotation);
            motion.set(step, {{(points[i] + points[i + 1]) * 0.5, rotation}});
        }
    }
    for (std::size_t i = 0; i < count; ++i) {
        Track& link = links[i];
        link.name = concat(rope.name, "/link_", i);
        link.object = std::uint32_t(take.objects.size());
        link.role = TrackRole::rope;
        link.piece = {.shape = shape, .pose = link.motion->at(0).pose, .mesh = shared};
        if (rope.from > 0) link.scale.set(0, 0);
        link.scale.set(rope.from, 1);
        link.scale.set(until, 0);
        take.tracks.push_back(std::move(link));
    }
    take.objects.push_back({rope.name});
}

} // namespace

void add_rope_tracks(Take& take) {
    const auto appearance = rope_appearance();
    for (const Rope& rope : take.ropes) add_rope(take, rope, appearance);
}

} // namespace spall
