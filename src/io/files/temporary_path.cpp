#include "io/files/temporary_path.h"

#include "core/text.h"

#include <random>
#include <set>

namespace spall {

namespace fs = std::filesystem;

namespace {

struct Registry {
    std::recursive_mutex mutex;
    std::set<fs::path> paths;
};

/// Never destroyed, since an interrupt can come while the program exits.
Registry& registry() {
    static auto* const only = new Registry;
    return *only;
}

void remove_tree(const fs::path& path) {
    std::error_code fault;
    // A child process may add a file to a folder while that is being emptied.
    for (int attempt = 0; attempt < 3 && fs::exists(path, fault); ++attempt) fs::remove_all(path, fault);
}

} // namespace

TemporaryPath::TemporaryPath(const fs::path& folder, const std::function<bool(const fs::path&)>& create) {
    const auto held = lock();
    do {
        path_ = folder / concat(".spall-", std::random_device()(), ".tmp");
    } while (!create(path_));
    registry().paths.insert(path_);
}

TemporaryPath::~TemporaryPath() {
    const auto held = lock();
    if (registry().paths.erase(path_) > 0) remove_tree(path_);
}

std::error_code TemporaryPath::rename(const fs::path& target) {
    const auto held = lock();
    std::error_code fault;
    fs::rename(path_, target, fault);
    if (!fault) registry().paths.erase(path_);
    return fault;
}

std::unique_lock<std::recursive_mutex> TemporaryPath::lock() { return std::unique_lock(registry().mutex); }

void TemporaryPath::remove_all() {
    const auto held = lock();
    for (const fs::path& path : registry().paths) remove_tree(path);
}

} // namespace spall
