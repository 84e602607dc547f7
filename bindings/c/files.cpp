// The calls that read and write files.
#include "values.h"

#include "io/files/files.h"

using namespace spall;
using namespace spall::c;

namespace {

std::filesystem::path path_of(const char* path) { return to_path(needed(path, "path")); }

LoadOptions loading(TaskSystem* tasks = nullptr) {
    return {.warn = [](const std::string& message) { warn({&message, 1}); }, .tasks = tasks};
}

} // namespace

spall_status spall_mesh_load(const char* path, spall_mesh* mesh) {
    return give(mesh, [&] {
        return keep_mesh(std::make_shared<const Mesh>(value_of(load_model(path_of(path), loading())).mesh));
    });
}

spall_status spall_asset_save(spall_asset asset, const char* path) {
    return call([&] { require(save_asset(*shared<Asset>(asset), path_of(path))); });
}

spall_status spall_asset_load(const char* path, spall_asset* asset) {
    return give(asset, [&] { return keep(std::make_shared<const Asset>(value_of(load_asset(path_of(path))))); });
}

spall_status spall_world_load(const char* path, const char* options, spall_world* world) {
    return give(world, [&] {
        return keep_world(options, [&](TaskSystem* tasks) {
            Scene scene = value_of(load_scene(path_of(path), loading(tasks)));
            scene.warnings.clear(); // They have been passed on.
            return scene;
        });
    });
}
