// The files that the `spall` program writes. Failures are thrown.
#pragma once

#include "io/files/files.h"
#include "media.h"

#include <list>
#include <mutex>
#include <set>

namespace spall::app {

bool is_standard_output(const std::filesystem::path& path);

/// Refuses a name whose extension is not among `extensions`, those of what will be written. A name may have none.
void check_extension(const std::filesystem::path& path, std::string_view format,
                     std::initializer_list<std::string_view> extensions);
/// Reports and saves go by any name but one that promises another format.
void check_data_name(const std::filesystem::path& path, std::string_view format, std::string_view usual);

/// Puts all of a run's outputs in place together, and never over a file that it read. Any thread may use it.
class Outputs {
public:
    ~Outputs();

    void note_read(const std::filesystem::path& input);
    /// Says where outputs will go, so that a long run need not find a fault at its end. Empty paths are passed over.
    void plan(std::span<const std::filesystem::path> paths);
    /// The same for the files of a folder, which need not exist yet.
    void plan_folder(const std::filesystem::path& folder, std::vector<std::filesystem::path> names);
    /// Refuses a planned output that is one of the files read so far, by any path or link.
    void check_against_inputs() const;

    /// With any that it lies in. They are removed again if no output is put there.
    void make_folder(const std::filesystem::path& folder);
    /// Writes it beside its place.
    void stage(Output output);
    /// Returns the paths that were written, but for standard output.
    std::vector<std::filesystem::path> commit();

private:
    mutable std::mutex mutex_;
    std::vector<std::filesystem::path> inputs_, planned_, written_, new_folders_;
    std::set<std::filesystem::path> places_;
    std::list<StagedFile> files_, streams_;
    Bytes standard_output_;
};

} // namespace spall::app
