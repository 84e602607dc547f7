// Bakes a run. A body gets keys only around the steps in which it moves, so sleeping pieces cost nothing.
#include "core/algebra.h"
#include "io/gltf/asset_json.h"
#include "io/gltf/glb_builder.h"

#include <spall/vehicle.h>

namespace spall {
namespace {

/// One property of one body over time.
class Channel {
public:
    explicit Channel(std::size_t width) : width_(width) {}

    void record(std::uint32_t frame, std::span<const float> value) {
        const std::size_t keys = frames_.size();
        const auto equals_key = [&](std::size_t key) {
            return std::equal(value.begin(), value.end(), &values_[key * width_]);
        };
        if (keys >= 2 && equals_key(keys - 1) && equals_key(keys - 2)) {
            frames_.back() = frame;
            return;
        }
        frames_.push_back(frame);
        values_.insert(values_.end(), value.begin(), value.end());
    }

    const std::vector<std::uint32_t>& frames() const { return frames_; }
    std::span<const float> values() const { return values_; }
    std::size_t width() const { return width_; }

private:
    std::size_t width_;
    std::vector<std::uint32_t> frames_;
    std::vector<float> values_;
};

/// Where a node is over time.
struct Path {
    Quat rotation;
    Channel translations{3}, rotations{4}, scales{3};

    /// It is hidden until then.
    void begin(std::uint32_t frame, Quat first) {
        rotation = first;
        if (frame > 0) record_scale(0, 0);
        if (frame > 0) record_scale(frame - 1, 0);
    }
    void record_pose(std::uint32_t frame, const Pose& pose) {
        // q and -q are one rotation, but players that blend them linearly would spin the body.
        const Quat last = rotation, q = normalized(pose.rotation);
        rotation = last.x * q.x + last.y * q.y + last.z * q.z + last.w * q.w < 0 ? Quat{-q.x, -q.y, -q.z, -q.w} : q;
        const Vec3f position = pose.position.as<float>();
        const Quatf turn = rotation.as<float>();
        translations.record(frame, std::array{position.x, position.y, position.z});
        rotations.record(frame, std::array{turn.x, turn.y, turn.z, turn.w});
    }
    void record_scale(std::uint32_t frame, double scale) {
        scales.record(frame, std::array{float(scale), float(scale), float(scale)});
    }
};

struct Track {
    BodyId body;
    Piece piece; ///< Where it first appeared.
    Material material;
    bool is_projectile = false;
    Path path;
};

/// A part of a vehicle. Each shape after its first is a morph target.
struct SkinTrack {
    std::string name;
    Pose first;
    Path path;
    std::vector<std::shared_ptr<const Mesh>> shapes;
    Channel shown{1}; ///< The index of the shape.

    void record_shape(std::uint32_t frame, const std::shared_ptr<const Mesh>& mesh) {
        // The more shapes it has, the more a new one must differ, so that a long run stays small.
        const double tolerance = 0.008 + 0.0005 * static_cast<double>(shapes.size());
        bool differs = shapes.empty();
        for (std::size_t i = 0; !differs && mesh != shapes.back() && i < mesh->positions.size(); ++i)
            differs = length_squared(mesh->positions[i] - shapes.back()->positions[i]) > square(tolerance);
        if (differs) shapes.push_back(mesh);
        shown.record(frame, std::array{float(shapes.size() - 1)});
    }

    Channel weights() const {
        Channel channel(shapes.size() - 1);
        for (std::size_t key = 0; key < shown.frames().size(); ++key) {
            std::vector<float> row(shapes.size());
            row[static_cast<std::size_t>(shown.values()[key])] = 1;
            channel.record(shown.frames()[key], std::span(row).subspan(1));
        }
        return channel;
    }
};

Patch placed(const Patch& patch, const Pose& pose) {
    return {patch.area, pose * patch.centroid, pose.rotation * patch.normal,
            rotated(patch.second_moment, pose.rotation)};
}

std::uint32_t material_index(Asset& asset, const Material& material) {
    const auto index = std::find(asset.materials.begin(), asset.materials.end(), material) - asset.materials.begin();
    if (index == std::ssize(asset.materials)) asset.materials.push_back(material);
    return static_cast<std::uint32_t>(index);
}

} // namespace

struct AnimationRecorder::Impl {
    explicit Impl(const ScenePlayer& played) : player(played) {}

    const ScenePlayer& player;
    std::uint32_t frames = 0;
    std::vector<Track> tracks;
    std::map<BodyId, std::size_t> track_of;
    std::map<std::pair<VehicleId, std::uint32_t>, SkinTrack> skins;
    /// The instances' bonds, whose `a` and `b` count tracks, and their materials.
    Asset bonded;

    void add_track(BodyId body, const BodyState& state) {
        const BodyInfo info = *player.world().info(body);
        Track& track = tracks.emplace_back(
            Track{.body = body, .material = *info.material, .is_projectile = player.is_projectile(body)});
        track.piece = {.shape = *info.shape,
                       .pose = {state.position, state.rotation},
                       .fixed = info.motion == Motion::fixed,
                       .mesh = info.mesh,
                       .grain = info.grain};
        if (info.mass.mass > 0) track.piece.mass = info.mass;
        track.path.begin(frames, state.rotation);
    }

    void record_vehicles() {
        const World& world = player.world();
        std::set<const SkinTrack*> present;
        for (const VehicleId vehicle : world.vehicles()) {
            for (const VehicleSkin& skin : value_of(world.skins(vehicle))) {
                SkinTrack& track = skins[{vehicle, skin.part}];
                if (track.shapes.empty()) {
                    const std::string part =
                        skin.part == 0 ? "body" : value_of(world.state(vehicle)).parts[skin.part].name;
                    track.name = concat("vehicle_", vehicle.index, "/", part);
                    track.first = skin.pose;
                    track.path.begin(frames, skin.pose.rotation);
                }
                track.path.record_pose(frames, skin.pose);
                track.record_shape(frames, skin.mesh);
                present.insert(&track);
            }
        }
        for (auto& [key, track] : skins) track.path.record_scale(frames, present.contains(&track) ? 1 : 0);
    }

    void record() {
        const World& world = player.world();
        std::vector<double> scales(tracks.size(), 0);
        for (const BodyId body : world.bodies()) {
            const BodyState state = *world.state(body);
            const auto [entry, added] = track_of.try_emplace(body, tracks.size());
            if (added) add_track(body, state);
            scales.resize(tracks.size());
            scales[entry->second] = 1;
            tracks[entry->second].path.record_pose(frames, {state.position, state.rotation});
        }
        for (const FadingBody& fading : world.fading()) {
            if (const auto entry = track_of.find(fading.body); entry != track_of.end())
                scales[entry->second] = fading.opacity;
        }
        for (std::size_t i = 0; i < tracks.size(); ++i) tracks[i].path.record_scale(frames, scales[i]);
        record_vehicles();
        ++frames;
    }

    /// Takes the names and bonds that the world does not hand back from the scene.
    void describe_scene() {
        const Scene& scene = player.scene();
        for (const Scene::Body& body : scene.bodies) {
            const auto named = player.find(body.name);
            if (named && track_of.contains(named->body)) tracks[track_of[named->body]].piece.name = body.name;
        }
        for (std::size_t i = 0; i < scene.instances.size(); ++i) {
            const Scene::Instance& instance = scene.instances[i];
            const auto bodies = player.world().bodies(player.instances()[i]);
            const auto has_track = [&](BodyId body) { return track_of.contains(body); };
            if (!bodies || bodies->size() != instance.asset->pieces.size()) continue;
            if (!std::all_of(bodies->begin(), bodies->end(), has_track)) continue;
            const auto track = [&](std::size_t piece) {
                return static_cast<std::uint32_t>(track_of[(*bodies)[piece]]);
            };
            for (std::size_t piece = 0; piece < bodies->size(); ++piece) {
                const Piece& source = instance.asset->pieces[piece];
                Piece& shown = tracks[track(piece)].piece;
                shown.filter = source.filter;
                if (!source.name.empty())
                    shown.name = concat(instance.name, instance.name.empty() ? "" : "/", source.name);
            }
            // Once the instance has moved, its patches no longer lie where the asset has them.
            if (player.world().stats().steps > 0) continue;
            for (Bond bond : instance.asset->bonds) {
                bond.a = track(bond.a);
                bond.b = track(bond.b);
                bond.patch = placed(bond.patch, {instance.def.position, instance.def.rotation});
                if (bond.material) bond.material = material_index(bonded, instance.asset->materials[*bond.material]);
                bonded.bonds.push_back(bond);
            }
        }
    }

    JsonObject clip(GlbBuilder& builder, std::span<const std::size_t> nodes) const {
        JsonArray samplers, channels;
        std::map<std::vector<std::uint32_t>, std::size_t> times;
        const auto add = [&](std::size_t node, const char* path, const Channel& channel, const char* interpolation) {
            const auto [input, added] = times.try_emplace(channel.frames());
            if (added) {
                std::vector<float> seconds;
                for (const std::uint32_t frame : channel.frames())
                    seconds.push_back(static_cast<float>(frame * player.world().dt()));
                input->second = builder.add_track(seconds, 1);
            }
            JsonObject sampler;
            const std::size_t width = std::string_view(path) == "weights" ? 1 : channel.width();
            sampler.add("input", input->second).add("output", builder.add_track(channel.values(), width));
            const std::size_t index = samplers.add(sampler.add("interpolation", interpolation));
            channels.add(
                JsonObject().add("sampler", index).add("target", JsonObject().add("node", node).add("path", path)));
        };
        const auto add_path = [&](std::size_t node, const Path& path) {
            add(node, "translation", path.translations, "LINEAR");
            add(node, "rotation", path.rotations, "LINEAR");
            if (std::ranges::min(path.scales.values()) < 1) add(node, "scale", path.scales, "STEP");
        };
        for (std::size_t i = 0; i < tracks.size(); ++i) add_path(nodes[i], tracks[i].path);
        for (const auto& [key, track] : skins) {
            JsonObject shown = builder.morphing_node(track.shapes, track.first, track.name);
            const std::size_t node =
                builder.add_node(shown.add("extras", JsonObject().add("vehicle", key.first.index)));
            add_path(node, track.path);
            if (track.shapes.size() > 1) add(node, "weights", track.weights(), "LINEAR");
        }
        return JsonObject().add("name", "simulation").add("samplers", samplers).add("channels", channels);
    }

    Bytes encode() const {
        Asset asset = bonded;
        std::vector<std::size_t> nodes(tracks.size());
        for (std::size_t i = 0; i < tracks.size(); ++i) {
            if (tracks[i].is_projectile) continue;
            nodes[i] = asset.pieces.size();
            asset.pieces.push_back(tracks[i].piece);
            asset.pieces.back().material = material_index(asset, tracks[i].material);
        }
        for (Bond& bond : asset.bonds) {
            bond.a = static_cast<std::uint32_t>(nodes[bond.a]);
            bond.b = static_cast<std::uint32_t>(nodes[bond.b]);
        }
        GlbBuilder builder;
        add_piece_nodes(builder, asset);
        for (std::size_t i = 0, balls = 0; i < tracks.size(); ++i) {
            if (!tracks[i].is_projectile) continue;
            JsonObject node = builder.piece_node(tracks[i].piece, tracks[i].material.kind, concat("ball_", balls++));
            nodes[i] = builder.add_node(node.add("extras", JsonObject().add("projectile", true)));
        }
        if (!tracks.empty() || !skins.empty()) builder.add_animation(clip(builder, nodes));
        return builder.finish(asset.pieces.empty() ? JsonObject() : write_asset_json(asset));
    }
};

AnimationRecorder::AnimationRecorder(const ScenePlayer& player) : impl_(std::make_unique<Impl>(player)) {
    impl_->record();
    impl_->describe_scene();
}
AnimationRecorder::AnimationRecorder(AnimationRecorder&&) noexcept = default;
AnimationRecorder& AnimationRecorder::operator=(AnimationRecorder&&) noexcept = default;
AnimationRecorder::~AnimationRecorder() = default;

void AnimationRecorder::record() { impl_->record(); }

Result<Bytes> AnimationRecorder::encode() const {
    return guarded<Result<Bytes>>([&] { return impl_->encode(); });
}

} // namespace spall
