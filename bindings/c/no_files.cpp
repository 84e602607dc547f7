// In place of files.cpp, in a build without spall::io.
#include "call.h"

namespace {

template <class... Results> spall_status without_files(Results*... results) {
    return spall::c::call(
        [] { throw spall::Error{"this build reads and writes no files", spall::ErrorKind::unavailable}; }, results...);
}

} // namespace

spall_status spall_mesh_load(const char* /*path*/, spall_mesh* mesh) { return without_files(mesh); }
spall_status spall_asset_save(spall_asset /*asset*/, const char* /*path*/) { return without_files(); }
spall_status spall_asset_load(const char* /*path*/, spall_asset* asset) { return without_files(asset); }
spall_status spall_world_load(const char* /*path*/, const char* /*options*/, spall_world* world) {
    return without_files(world);
}
