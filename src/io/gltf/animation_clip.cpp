#include "io/gltf/animation_clip.h"

#include "io/take/thinning.h"

namespace spall {
namespace {

using Frames = std::vector<std::uint32_t>;

class ClipWriter {
public:
    ClipWriter(GlbBuilder& builder, const Shot& shot) : builder_(builder), shot_(shot) {}

    void add_track(std::size_t node, const Track& track) {
        const Samples samples = shot_.sample(track);
        const KeyFrames keys = thin_keys(shot_, track, samples);
        std::vector<float> places, turns;
        for (const std::uint32_t frame : keys.translations)
            std::ranges::copy(floats_of(samples.poses[frame].position), std::back_inserter(places));
        for (const std::uint32_t frame : keys.rotations)
            std::ranges::copy(floats_of(samples.poses[frame].rotation), std::back_inserter(turns));
        add_channel(node, "translation", keys.translations, builder_.add_floats(places, 3, gltf::other));
        add_channel(node, "rotation", keys.rotations,
                    keys.fits_shorts ? add_shorts(turns) : builder_.add_floats(turns, 4, gltf::other));
        const auto& scales = samples.scale.changes();
        if (scales.size() > 1 || scales[0].value != 1 || track.role == TrackRole::whole) add_scale(node, samples);
        if (track.shapes.size() > 1) add_weights(node, samples, track.shapes.size() - 1);
    }

    JsonObject finish() const {
        return JsonObject().add("name", "simulation").add("samplers", samplers_).add("channels", channels_);
    }

private:
    std::size_t add_shorts(std::span<const float> turns) {
        std::vector<std::int16_t> shorts;
        for (const float value : turns) shorts.push_back(std::int16_t(std::lround(value * INT16_MAX)));
        return builder_.add_bytes(GlbBuilder::accessor_type(gltf::int16, 4).add("normalized", true), shorts.data(),
                                  shorts.size() / 4, 8, gltf::other);
    }

    void add_scale(std::size_t node, const Samples& samples) {
        Frames frames;
        std::vector<float> values;
        for (const auto& [frame, scale] : samples.scale.changes()) {
            frames.push_back(frame);
            values.insert(values.end(), 3, scale);
        }
        const auto [output, added] = scales_.try_emplace(values);
        if (added) output->second = builder_.add_floats(values, 3, gltf::other);
        add_channel(node, "scale", frames, output->second, true);
    }

    void add_weights(std::size_t node, const Samples& samples, std::size_t targets) {
        const Frames frames = samples.shape.holding_keys();
        std::vector<float> weights;
        for (const std::uint32_t frame : frames) {
            for (std::size_t target = 1; target <= targets; ++target)
                weights.push_back(samples.shape.at(frame) == target ? 1 : 0);
        }
        add_channel(node, "weights", frames, builder_.add_floats(weights, 1, gltf::other));
    }

    void add_channel(std::size_t node, const char* path, const Frames& frames, std::size_t output, bool holds = false) {
        const auto [input, added] = times_.try_emplace({frames, holds});
        if (added) {
            std::vector<float> seconds;
            for (const std::uint32_t frame : frames) {
                const double exact = frame / shot_.clock.frame_rate();
                // Rounded up, a step would show one frame late.
                seconds.push_back(holds && float(exact) > exact ? std::nextafter(float(exact), 0.0F) : float(exact));
            }
            input->second = builder_.add_floats(seconds, 1, gltf::other, true);
        }
        JsonObject sampler;
        sampler.add("input", input->second).add("output", output);
        if (holds || !shot_.def.compact) sampler.add("interpolation", holds ? "STEP" : "LINEAR");
        const JsonObject target = JsonObject().add("node", node).add("path", path);
        channels_.add(JsonObject().add("sampler", samplers_.add(sampler)).add("target", target));
    }

    GlbBuilder& builder_;
    const Shot& shot_;
    JsonArray samplers_, channels_;
    std::map<std::pair<Frames, bool>, std::size_t> times_;
    std::map<std::vector<float>, std::size_t> scales_;
};

} // namespace

void add_clip(GlbBuilder& builder, const Shot& shot, std::span<const Track* const> tracks) {
    ClipWriter clip(builder, shot);
    for (std::size_t node = 0; node < tracks.size(); ++node) clip.add_track(node, *tracks[node]);
    if (!tracks.empty()) builder.add("animations", clip.finish());
}

} // namespace spall
