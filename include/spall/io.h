// Files: models, fractured assets, scenes and baked animations. Link spall::io.
#pragma once

#include <spall/scene.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

namespace spall {

struct LoadOptions {
    /// Lets a model refer to buffers, material libraries and textures outside its own folder.
    bool allow_outside_files = false;
    /// Hears of what was passed over, such as a missing texture.
    std::function<void(const std::string&)> warn;
    TaskSystem* tasks = nullptr;          ///< For cutting a scene's models.
    std::function<void(double)> progress; ///< Of that cutting, from 0 to 1.
    /// Hears of each file as it is opened: the one that was asked for, and those that it refers to.
    std::function<void(const std::filesystem::path&)> on_read;
};

/// Reads glTF, GLB, OBJ, STL, PLY or FBX.
Result<Model> load_model(const std::filesystem::path& path, const LoadOptions& options = {});
/// Reads a glTF or GLB that is already in memory and refers to no other file. `source` names it in messages.
Result<Model> decode_gltf(std::span<const std::uint8_t> bytes, const std::string& source = "model");

/// The fractured GLB of docs/formats.md. The same asset always gives the same bytes.
Result<Bytes> encode_asset(const Asset& asset);
Status save_asset(const Asset& asset, const std::filesystem::path& path);
/// Reads a fractured GLB, with no cutting.
Result<Asset> load_asset(const std::filesystem::path& path);

/// Reads a record of the ground's acceleration: a PEER AT2 file, or rows of a time and one or three components.
Result<GroundMotion> load_ground_motion(const std::filesystem::path& path, const RecordOptions& record = {},
                                        const LoadOptions& options = {});

/// Reads a scene file, or else takes `path` as the name of a built-in scene.
Result<Scene> load_scene(const std::filesystem::path& path, const LoadOptions& options = {});

/// Replaces the file atomically: after a failure, the old one is as it was.
Status save_file(const std::filesystem::path& path, std::span<const std::uint8_t> bytes);

/// Bakes a run into a GLB with one clip.
class AnimationRecorder {
public:
    /// Takes the first frame. `player` must outlive the recorder.
    explicit AnimationRecorder(const ScenePlayer& player);
    AnimationRecorder(AnimationRecorder&&) noexcept;
    AnimationRecorder& operator=(AnimationRecorder&&) noexcept;
    ~AnimationRecorder();

    /// Call it after each step.
    void record();
    Result<Bytes> encode() const;

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace spall
