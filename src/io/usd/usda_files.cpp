#include "core/algebra.h"
#include "io/files/files.h"
#include "io/take/thinning.h"
#include "io/usd/usd_files.h"
#include "io/usd/usd_materials.h"

#include <set>

namespace spall {
namespace usd {
namespace {

template <class Value, class Convert> std::string array_of(const std::vector<Value>& values, const Convert& convert) {
    std::vector<float> floats;
    for (const Value& value : values) std::ranges::copy(convert(value), std::back_inserter(floats));
    return tuples(floats, std::tuple_size_v<decltype(convert(values[0]))>);
}

std::string vectors(const std::vector<Vec3>& values) {
    return array_of(values, [](Vec3 v) { return floats_of(v); });
}

std::string extent_around(const std::vector<Vec3>& points) {
    const Bounds bounds = bounds_around(points);
    return vectors({bounds.low, bounds.high});
}

/// USD has the real part first.
std::string quaternion(Quat rotation) {
    const auto [x, y, z, w] = floats_of(rotation);
    return tuple(std::array{w, x, y, z});
}

class StageWriter {
public:
    StageWriter(const Shot& shot, Materials& materials) : shot_(shot), materials_(materials) {}

    std::string write() {
        const std::string rate = to_json(shot_.clock.frame_rate()), &copyright = shot_.appearance->copyright;
        layer_.line("#usda 1.0\n(\n  defaultPrim = \"shot\"\n  metersPerUnit = 1\n  upAxis = \"Y\"");
        layer_.line("  startTimeCode = 0\n  endTimeCode = ", shot_.steps.size() - 1);
        layer_.line("  timeCodesPerSecond = ", rate, "\n  framesPerSecond = ", rate);
        if (!copyright.empty())
            layer_.line("  customLayerData = { string copyright = ", string_literal(copyright), " }");
        layer_.line(")");
        layer_.open("def Xform \"shot\" (kind = \"assembly\")");
        std::vector<std::vector<const Track*>> members(shot_.take.objects.size());
        for (const Track& track : shot_.take.tracks) members[track.object].push_back(&track);
        UniqueNames names;
        names.claim("materials");
        names.claim("points");
        for (std::size_t i = 0; i < members.size(); ++i) {
            if (!members[i].empty()) write_object(names, shot_.take.objects[i].name, members[i]);
        }
        write_points();
        materials_.write(layer_);
        layer_.close();
        return layer_.text();
    }

private:
    void write_object(UniqueNames& siblings, const std::string& name, const std::vector<const Track*>& tracks) {
        layer_.open("def Xform \"", siblings.claim(identifier(name)),
                    "\" (kind = \"component\"; displayName = ", string_literal(name), ")");
        UniqueNames names;
        for (const Track* track : tracks) {
            const std::string own = track->name.substr(track->name.starts_with(name + '/') ? name.size() + 1 : 0);
            layer_.open("def Mesh \"", names.claim(identifier(own)), "\" (", binds,
                        "; displayName = ", string_literal(own), ")");
            if (track->role == TrackRole::piece) layer_.line("custom int spall:piece = ", track->number);
            const Samples samples = shot_.sample(*track);
            write_motion(*track, samples);
            write_shapes(*track, samples.shape);
            write_faces(*track->shapes[0]);
            layer_.close();
        }
        layer_.close();
    }

    /// With a default too, for programs that read no time. One that never changes has that alone.
    template <class Value>
    void write_attribute(std::string_view declaration, const std::vector<std::uint32_t>& frames,
                         const Value& value_at) {
        std::vector<std::string> values;
        values.reserve(frames.size());
        for (const std::uint32_t frame : frames) values.emplace_back(value_at(frame));
        layer_.line(declaration, " = ", values[0], declaration.ends_with("normals") ? per_vertex : "");
        if (std::ranges::count(values, values[0]) == std::ssize(values)) return;
        layer_.open(declaration, ".timeSamples =");
        for (std::size_t key = 0; key < frames.size(); ++key) layer_.line(frames[key], ": ", values[key], ",");
        layer_.close();
    }

    void write_motion(const Track& track, const Samples& samples) {
        const KeyFrames keys = thin_keys(shot_, track, samples);
        write_attribute("double3 xformOp:translate", keys.translations, [&](std::uint32_t frame) {
            // To a micrometre, since all of a double's digits would double the file.
            std::string text;
            for (int axis = 0; axis < 3; ++axis)
                text +=
                    concat(axis == 0 ? "(" : ",", to_json(std::round(samples.poses[frame].position[axis] * 1e6) / 1e6));
            return text + ')';
        });
        write_attribute("quatf xformOp:orient", keys.rotations,
                        [&](std::uint32_t frame) { return quaternion(samples.poses[frame].rotation); });
        // What is absent is hidden at its last size, since a scale of 0 would be blurred in and out.
        Changes<float> size;
        std::vector<std::uint32_t> switches;
        for (const auto& [frame, scale] : samples.scale.changes()) {
            if (scale > 0 || frame == 0) size.set(frame, scale > 0 ? scale : 1);
            if (frame == 0 || (scale > 0) != (samples.scale.at(frame - 1) > 0)) switches.push_back(frame);
        }
        const bool fades = size.changes().size() > 1 || size.at(0) != 1;
        if (fades) {
            write_attribute("float3 xformOp:scale", size.holding_keys(),
                            [&](std::uint32_t frame) { return tuple(std::vector(3, size.at(frame))); });
        }
        layer_.line(R"(uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient")",
                    fades ? R"(, "xformOp:scale"])" : "]");
        if (switches.size() == 1 && samples.scale.at(0) > 0) return;
        write_attribute("token visibility", switches, [&](std::uint32_t frame) {
            return samples.scale.at(frame) > 0 ? "\"inherited\"" : "\"invisible\"";
        });
    }

    void write_shapes(const Track& track, const Changes<std::uint32_t>& shown) {
        const std::vector<std::uint32_t> frames = shown.holding_keys();
        const auto mesh = [&](std::uint32_t frame) -> const Mesh& { return *track.shapes[shown.at(frame)]; };
        write_attribute("float3[] extent", frames,
                        [&](std::uint32_t frame) { return extent_around(mesh(frame).positions); });
        write_attribute("point3f[] points", frames,
                        [&](std::uint32_t frame) { return vectors(mesh(frame).positions); });
        if (mesh(0).normals.empty()) return;
        write_attribute("normal3f[] normals", frames, [&](std::uint32_t frame) {
            return array_of(mesh(frame).normals, [](Vec3f normal) { return floats_of(normal.as<double>()); });
        });
    }

    void write_faces(const Mesh& mesh) {
        const std::vector<Surface>& surfaces = shot_.appearance->surfaces;
        JsonArray counts, corners;
        std::map<std::uint32_t, JsonArray> subsets;
        std::set<std::uint32_t> painted;
        std::vector<std::array<float, 4>> colours = mesh.colours;
        bool is_double_sided = false;
        for (const Triangle& triangle : mesh.triangles) {
            subsets[triangle.surface].add(counts.add(3));
            is_double_sided |= surfaces[triangle.surface].double_sided;
            for (const std::uint32_t corner : triangle.corners) {
                corners.add(corner);
                if (colours.empty()) continue;
                if (mesh.colours[corner] != std::array<float, 4>{1, 1, 1, 1}) painted.insert(triangle.surface);
                for (std::size_t i = 0; i < 3; ++i)
                    colours[corner][i] = mesh.colours[corner][i] * surfaces[triangle.surface].base_colour[i];
            }
        }
        layer_.line("uniform token subdivisionScheme = \"none\"");
        if (is_double_sided) layer_.line("uniform bool doubleSided = 1");
        layer_.line("int[] faceVertexCounts = ", to_json(counts));
        layer_.line("int[] faceVertexIndices = ", to_json(corners));
        const auto upright = [](std::array<float, 2> uv) { return std::array{uv[0], 1 - uv[1]}; };
        if (!mesh.uvs.empty()) layer_.line("texCoord2f[] primvars:st = ", array_of(mesh.uvs, upright), per_vertex);
        if (!mesh.second_uvs.empty())
            layer_.line("texCoord2f[] primvars:st1 = ", array_of(mesh.second_uvs, upright), per_vertex);
        const auto opaque = [](std::array<float, 4> colour) { return std::array{colour[0], colour[1], colour[2]}; };
        if (!colours.empty()) layer_.line("color3f[] primvars:displayColor = ", array_of(colours, opaque), per_vertex);

        const auto bind = [&](std::uint32_t surface) {
            layer_.line("rel material:binding = <", materials_.path_of(surface, painted.contains(surface)), ">");
        };
        bind(subsets.begin()->first);
        if (subsets.size() == 1) return;
        layer_.line("uniform token subsetFamily:materialBind:familyType = \"partition\"");
        UniqueNames names;
        for (const auto& [surface, faces] : subsets) {
            layer_.open("def GeomSubset \"", names.claim(identifier(surfaces[surface].name)), "\" (", binds, ")");
            layer_.line("uniform token elementType = \"face\"");
            layer_.line("uniform token familyName = \"materialBind\"");
            layer_.line("int[] indices = ", to_json(faces));
            bind(surface);
            layer_.close();
        }
    }

    /// As guides, which renderers leave out.
    void write_points() {
        layer_.open("def Scope \"points\"");
        for (std::size_t set = 0; set < point_set_names.size(); ++set) {
            const PointColumns points = shot_.points(set);
            if (points.positions.empty()) continue;
            Bounds bounds;
            for (const TimedPoint& each : shot_.take.points[set])
                bounds = merged(bounds, grown({each.point, each.point}, each.size / 2));
            layer_.open("def Points \"", point_set_names[set], "\"");
            layer_.line("uniform token purpose = \"guide\"");
            layer_.line("float3[] extent = ", vectors({bounds.low, bounds.high}));
            layer_.line("point3f[] points = ", tuples(points.positions, 3));
            layer_.line("float[] widths = ", tuples(points.sizes, 1), per_vertex);
            layer_.line("vector3f[] primvars:direction = ", tuples(points.directions, 3), per_vertex);
            layer_.line("float[] primvars:time = ", tuples(points.times, 1), per_vertex);
            layer_.line("float[] primvars:strength = ", tuples(points.strengths, 1), per_vertex);
            layer_.line("int[] primvars:material = ", tuples(points.materials, 1), per_vertex);
            layer_.close();
        }
        layer_.close();
    }

    static constexpr std::string_view per_vertex = " (interpolation = \"vertex\")";
    static constexpr std::string_view binds = "prepend apiSchemas = [\"MaterialBindingAPI\"]";

    const Shot& shot_;
    Materials& materials_;
    Layer layer_;
};

} // namespace
} // namespace usd

std::vector<OutputFile> usda_files(const Shot& shot, const std::filesystem::path& name,
                                   const AnimationRecorder::Warn& warn) {
    std::string folder = to_text(name.stem()) + "_textures";
    // These have a meaning in an asset's path.
    const auto is_special = [](char c) {
        return std::uint8_t(c) < ' ' || std::string_view("@[]<>`\\:").find(c) != std::string_view::npos;
    };
    std::ranges::replace_if(folder, is_special, '_');
    usd::Materials materials(*shot.appearance, folder, warn);
    const std::string text = usd::StageWriter(shot, materials).write();
    std::vector<OutputFile> files = std::move(materials).textures();
    files.insert(files.begin(), {name, {text.begin(), text.end()}});
    return files;
}

} // namespace spall
