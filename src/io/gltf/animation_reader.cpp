// Samples the animation of a glTF's nodes, as poses in the file's world.
#include "core/algebra.h"
#include "io/files/mesh_assembly.h"
#include "io/gltf/gltf_file.h"
#include "io/gltf/gltf_nodes.h"
#include "io/models/model_readers.h"
#include "text/words.h"

namespace spall {
namespace {

constexpr double most_samples = 2e7;
constexpr auto channel_paths = std::to_array<std::string_view>({"translation", "rotation", "scale"});
constexpr auto interpolations = std::to_array<std::string_view>({"LINEAR", "STEP", "CUBICSPLINE"});

struct Curve {
    enum Interpolation : std::uint8_t { linear, step, cubic };

    Interpolation interpolation = linear;
    std::vector<double> times;
    Table values; ///< A cubic has three rows for each key: the slope before it, its value, and the slope after it.

    using Row = std::array<double, 4>;
    Row row(std::size_t key, std::size_t part = 1) const {
        Row found{};
        std::copy_n(&values.values[(interpolation == cubic ? 3 * key + part : key) * values.width], values.width,
                    found.begin());
        return found;
    }
    static Quat rotation(const Row& q) { return normalized(Quat{q[0], q[1], q[2], q[3]}); }

    Row at(double time) const {
        // Times are floats, so a key that is meant to fall on a sample may lie just after it.
        const auto next = static_cast<std::size_t>(std::ranges::upper_bound(times, time * (1 + 1e-7)) - times.begin());
        if (next == 0 || next == times.size() || interpolation == step) return row(next == 0 ? 0 : next - 1);
        const double span = times[next] - times[next - 1], t = (time - times[next - 1]) / span;
        Row mixed = row(next - 1);
        const Row to = row(next);
        if (interpolation == linear && values.width == 4) {
            const Quat q = interpolate({{}, rotation(mixed)}, {{}, rotation(to)}, t).rotation;
            return {q.x, q.y, q.z, q.w};
        }
        for (std::size_t i = 0; i < 4; ++i) {
            mixed[i] += (to[i] - mixed[i]) * (interpolation == linear ? t : t * t * (3 - 2 * t));
            if (interpolation == cubic)
                mixed[i] += span * t * (1 - t) * (row(next - 1, 2)[i] * (1 - t) - row(next, 0)[i] * t);
        }
        return mixed;
    }
};

Curve read_curve(GltfFile& file, const Json& sampler, std::size_t width) {
    Curve curve{.times = file.accessor(sampler["input"]).values, .values = file.accessor(sampler["output"])};
    if (const Json given = sampler["interpolation"])
        curve.interpolation = static_cast<Curve::Interpolation>(given.choice("interpolation", interpolations));
    const auto is_finite_number = [](double value) { return std::isfinite(value); };
    if (curve.times.empty() || !std::ranges::all_of(curve.times, is_finite_number) ||
        !std::ranges::is_sorted(curve.times))
        sampler["input"].fail("the times must be finite, and in rising order");
    if (curve.values.width != width ||
        curve.values.rows() != curve.times.size() * (curve.interpolation == Curve::cubic ? 3 : 1))
        sampler["output"].fail("does not fit its times, or what it animates");
    return curve;
}

struct AnimatedNode {
    Affine local;
    Vec3 translation, scale;
    Quat rotation;
    std::array<std::optional<Curve>, 3> curves; ///< In the order of `channel_paths`.

    bool has_curves() const { return curves[0] || curves[1] || curves[2]; }
    Affine local_at(double time) const {
        if (!has_curves()) return local;
        const auto vector = [&](const std::optional<Curve>& curve, Vec3 still) {
            if (!curve) return still;
            const Curve::Row row = curve->at(time);
            return Vec3{row[0], row[1], row[2]};
        };
        return from_parts(vector(curves[0], translation), curves[1] ? Curve::rotation(curves[1]->at(time)) : rotation,
                          vector(curves[2], scale));
    }
};

/// By Gram and Schmidt. What is scaled to nothing is not turned.
Pose without_scale(const Affine& transform) {
    const Vec3 x = normalized(transform.linear.x), z = normalized(cross(x, transform.linear.y));
    return {transform.offset, z == Vec3{} ? Quat{} : to_rotation({x, cross(z, x), z})};
}

/// Returns the time of the last key.
double read_curves(GltfFile& file, const std::string& clip, std::vector<AnimatedNode>& nodes) {
    std::vector<Json> clips = file.root()["animations"].elements();
    if (clips.empty()) file.root().fail("the file has no animation");
    const auto names = mapped(clips, [](const Json& one) { return one["name"].text_or(""); });
    std::erase_if(clips, [&](const Json& one) { return !clip.empty() && one["name"].text_or("") != clip; });
    if (clips.empty()) file.root().fail(unknown_name("clip", clip, names));
    double end = 0;
    for (const Json& one : clips) {
        for (const Json& channel : one["channels"].elements()) {
            const Json target = channel["target"];
            const auto path =
                std::size_t(std::ranges::find(channel_paths, target["path"].text()) - channel_paths.begin());
            if (!target["node"] || path == channel_paths.size()) continue;
            std::optional<Curve>& curve = nodes[target["node"].index(nodes.size())].curves[path];
            if (curve) channel.fail("an earlier channel moves the same node; choose one \"clip\"");
            curve = read_curve(file, one["samplers"].at(channel["sampler"]), path == 1 ? 4 : 3);
            end = std::max(end, curve->times.back());
        }
    }
    return end;
}

} // namespace

std::vector<NodeAnimation> read_gltf_animation(std::span<const std::uint8_t> bytes, const std::string& source,
                                               const ModelFolder& folder, const AnimationOptions& options) {
    if (!(options.interval >= 1e-7 && options.interval <= 1)) refuse("the interval must be from 1e-07 to 1 s");
    GltfFile file(bytes, source, folder);
    const std::vector<Json> given = file.root()["nodes"].elements();
    const NodeTree tree(given);
    auto nodes = mapped(given, [](const Json& node) {
        return AnimatedNode{local_transform(node), node["translation"].vector_or({}),
                            node["scale"].vector_or({1, 1, 1}), node["rotation"].rotation_or({})};
    });
    const double samples = std::ceil(read_curves(file, options.clip, nodes) / options.interval) + 1;

    std::vector<NodeAnimation> animations(nodes.size());
    std::vector<Affine> placed(nodes.size());
    std::vector<bool> moves(nodes.size());
    const auto place = [&](std::uint32_t node, const Affine& local) {
        return without_scale(placed[node] = tree.parents[node] ? placed[*tree.parents[node]] * local : local);
    };
    for (const std::uint32_t node : tree.order) {
        animations[node] = {std::string(given[node]["name"].text_or("")), place(node, nodes[node].local)};
        moves[node] = nodes[node].has_curves() || (tree.parents[node] && moves[*tree.parents[node]]);
    }
    const auto moving = filtered(tree.order, [&](std::uint32_t node) { return bool(moves[node]); });
    if (samples * static_cast<double>(moving.size()) > most_samples)
        refuse(source, ": ", samples, " steps of ", moving.size(), " moving nodes are more than the limit of ",
               most_samples, " poses");
    for (std::size_t sample = 0; static_cast<double>(sample) < samples; ++sample) {
        const double time = static_cast<double>(sample) * options.interval;
        for (const std::uint32_t node : moving) {
            const Pose pose = place(node, nodes[node].local_at(time));
            if (!is_finite(pose.position) || !std::isfinite(pose.rotation.w))
                given[node].fail("its pose at ", time, " s is not finite");
            animations[node].track.keys.push_back({time, pose});
        }
    }
    return animations;
}

} // namespace spall
