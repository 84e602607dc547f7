// Plays a GLB's clip as the glTF specification says.
#pragma once

#include "core/algebra.h"
#include "io/gltf/gltf_file.h"

namespace spall {

class ClipPlayer {
public:
    explicit ClipPlayer(Bytes glb) : bytes(std::move(glb)), file(bytes, "animation", nowhere_) {
        const Json clip = root()["animations"].at(0);
        for (const Json& channel : clip["channels"].elements()) {
            const Json sampler = clip["samplers"].at(channel["sampler"]);
            channels_[{channel["target"]["node"].whole(), std::string(channel["target"]["path"].text())}] = {
                file.accessor(sampler["input"]).values, file.accessor(sampler["output"])};
        }
    }

    Json root() const { return file.root(); }
    double duration() const { return channels_.at({0, "translation"}).times.back(); }

    std::size_t node(std::string_view name) const {
        std::size_t index = 0;
        while (root()["nodes"].at(index)["name"].text() != name) ++index;
        return index;
    }

    Pose pose(std::size_t node, double time) const {
        const auto blended = [&](const char* path) {
            const Channel& channel = channels_.at({node, path});
            const std::size_t key = channel.key_at(time), next = std::min(key + 1, channel.times.size() - 1);
            const auto value = [&](std::size_t row) {
                const Vec3 v = channel.values.vector(row);
                if (channel.values.width == 3) return Pose{v};
                return Pose{{}, normalized(Quat{v.x, v.y, v.z, channel.values.values[4 * row + 3]})};
            };
            const double span = channel.times[next] - channel.times[key];
            return interpolate(value(key), value(next), span > 0 ? (time - channel.times[key]) / span : 0);
        };
        return {blended("translation").position, blended("rotation").rotation};
    }

    double scale(std::size_t node, double time) const {
        const auto found = channels_.find({node, "scale"});
        return found == channels_.end() ? 1 : found->second.values.vector(found->second.key_at(time)).x;
    }

    /// Of the fresh or the outer faces of the nodes whose names start so.
    double area_shown(std::string_view prefix, double time, bool fresh) {
        double area = 0;
        for (std::size_t index = 0; index < root()["nodes"].size(); ++index) {
            const Json node = root()["nodes"].at(index);
            if (!node["mesh"] || !node["name"].text().starts_with(prefix) || scale(index, time) == 0) continue;
            for (const Json& primitive : root()["meshes"].at(node["mesh"])["primitives"].elements()) {
                if (primitive["extras"]["interior"].boolean_or(false) != fresh) continue;
                const Table points = file.accessor(primitive["attributes"]["POSITION"]);
                const std::vector<double> corners = file.accessor(primitive["indices"]).values;
                const auto at = [&](std::size_t i) { return points.vector(std::size_t(corners[i])); };
                for (std::size_t i = 0; i < corners.size(); i += 3)
                    area += length(cross(at(i + 1) - at(i), at(i + 2) - at(i))) / 2;
            }
        }
        return area;
    }

private:
    struct Channel {
        std::vector<double> times;
        Table values;

        std::size_t key_at(double time) const {
            return std::size_t(std::upper_bound(times.begin() + 1, times.end(), time) - times.begin()) - 1;
        }
    };
    ModelFolder nowhere_{{}, {}};
    std::map<std::pair<std::size_t, std::string>, Channel> channels_;

public:
    Bytes bytes;
    GltfFile file;
};

} // namespace spall
