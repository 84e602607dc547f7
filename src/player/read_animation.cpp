// The "animation" of a body, a model or a structure.
#include "core/lists.h"
#include "player/physics_json.h"
#include "player/read_set_up.h"
#include "text/words.h"

namespace spall {
namespace {

std::vector<NodeAnimation> read_nodes(const Json& file, const Json& animation, const SceneReader& reader) {
    if (!reader.options.read_animation) animation.fail("this program gives scenes no way to read an animation");
    const AnimationOptions options{std::string(setting(animation, "clip").text_or("")), reader.scene.world.dt};
    return value_of(reader.options.read_animation(std::string(file.text()), options), animation.place());
}

template <class Place>
std::shared_ptr<const PoseTrack> replayed(PoseTrack track, const Json& animation, const Place& place) {
    const double start = setting(animation, "start").number_or(0, -1e6, 1e6);
    for (PoseTrack::Key& key : track.keys) key = {key.time + start, place(key.pose)};
    return std::make_shared<const PoseTrack>(std::move(track));
}

PoseTrack read_keys(const Json& keys, const Pose& own) {
    PoseTrack track;
    for (const Json& key : keys.elements()) {
        key.allow_keys({"time", "position", "rotation"});
        const auto [earliest, last] = track.keys.empty() ? PoseTrack::Key{0, own} : track.keys.back();
        track.keys.push_back({key["time"].number(earliest, 1e6), read_pose(key, last)});
    }
    if (track.keys.empty()) keys.fail("it needs at least one key");
    return track;
}

} // namespace

bool is_own_animation(const Json& animation) {
    return is_switched_on(animation, {"file", "node", "clip", "start", "keys"}) && !setting(animation, "file") &&
           !setting(animation, "keys");
}

std::shared_ptr<const PoseTrack> read_track(const Json& animation, const Pose& own, const SceneReader& reader) {
    if (is_own_animation(animation)) animation.fail("give it \"keys\", or a \"file\"");
    if (!animation.is(JsonKind::object)) return nullptr;
    if (animation["keys"]) {
        animation.allow_keys({"keys", "start"});
        return replayed(read_keys(animation["keys"], own), animation, std::identity{});
    }
    std::vector<NodeAnimation> nodes = read_nodes(animation["file"], animation, reader);
    std::erase_if(nodes, [](const NodeAnimation& node) { return node.track.keys.empty(); });
    if (nodes.empty()) animation["file"].fail("no node of it is animated");
    const auto names = mapped(nodes, [](const NodeAnimation& node) { return std::string_view(node.name); });
    if (!animation["node"] && nodes.size() > 1)
        animation.fail("several nodes move; name one as its \"node\", such as ", in_quotes(names[0]));
    const std::size_t chosen = animation["node"] ? animation["node"].choice("animated node", names) : 0;
    return replayed(std::move(nodes[chosen].track), animation, [&](const Pose& pose) { return pose * own; });
}

std::vector<std::shared_ptr<const PoseTrack>> read_own_tracks(const Json& item, const PlacedModel& placed,
                                                              const SceneReader& reader) {
    const Json animation = item["animation"];
    if (const Json node = setting(animation, "node"))
        node.fail("without a \"file\" here, \"node\" is a key of the model");
    std::vector<NodeAnimation> nodes = read_nodes(item["file"], animation, reader);
    if (nodes.size() != placed.model->nodes.size()) animation.fail("its nodes are not those of the model");
    return mapped(nodes, [&](NodeAnimation& node) {
        const auto place = [&](const Pose& pose) {
            const Pose moved = pose * inverse(node.rest);
            return placed.pose * Pose{moved.position * placed.scale, moved.rotation};
        };
        return node.track.keys.empty() ? nullptr : replayed(std::move(node.track), animation, place);
    });
}

} // namespace spall
