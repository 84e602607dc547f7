#include "outputs.h"

#include "signals.h"
#include "text/bad_input.h"
#include "text/words.h"

#include <algorithm>
#include <map>

namespace spall::app {

namespace fs = std::filesystem;

bool is_standard_output(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

void check_extension(const fs::path& path, std::string_view format,
                     std::initializer_list<std::string_view> extensions) {
    const std::string extension = lower_case(to_text(path.extension()));
    if (extension.empty() || std::ranges::count(extensions, extension) > 0 || StagedFile::is_stream(path)) return;
    std::string endings;
    for (const std::string_view known : extensions) endings += concat(endings.empty() ? "" : " or ", known);
    refuse(to_text(path), ": the output is ", format, ", so its name should end in ", endings);
}

void check_data_name(const fs::path& path, std::string_view format, std::string_view usual) {
    static constexpr auto others = std::to_array<std::string_view>(
        {".json", ".csv", ".tsv", ".xlsx", ".xml", ".yaml", ".yml",  ".toml", ".html", ".pdf", ".zip",
         ".gz",   ".png", ".jpg", ".mp4",  ".wav", ".usd",  ".usda", ".usdc", ".usdz", ".abc", ".blend"});
    if (is_model_name(path) || std::ranges::count(others, lower_case(to_text(path.extension()))) > 0)
        check_extension(path, format, {usual});
}

void Outputs::note_read(const fs::path& input) {
    std::error_code fault;
    if (!fs::is_regular_file(input, fault)) return;
    const std::lock_guard lock(mutex_);
    inputs_.push_back(input);
}

Outputs::~Outputs() {
    files_.clear();
    std::error_code fault;
    // Only an empty folder goes, so one that holds its outputs stays.
    for (auto folder = new_folders_.rbegin(); folder != new_folders_.rend(); ++folder) fs::remove(*folder, fault);
}

void Outputs::plan_folder(const fs::path& folder, std::vector<fs::path> names) {
    std::error_code fault;
    fs::path nearest = folder.has_filename() ? folder : folder.parent_path();
    for (; !nearest.empty() && !fs::exists(fs::symlink_status(nearest, fault)); nearest = nearest.parent_path()) {
        // Once `new` is made, `new/..` would lead to files that are there already, and that nothing has checked.
        if (nearest.filename() == "..")
            refuse(to_text(folder), ": there is no folder ", to_text(nearest.parent_path()));
        if (places_.contains(fs::weakly_canonical(fs::absolute(nearest), fault)))
            refuse(to_text(nearest), ": two outputs would go to this one place");
    }
    if (!nearest.empty() && !fs::is_directory(nearest, fault))
        refuse(to_text(folder), ": cannot be a folder, since ", to_text(nearest), " is a file");
    for (fs::path& name : names) name = folder / name;
    if (fs::is_directory(folder, fault)) plan(names);
}

void Outputs::make_folder(const fs::path& folder) {
    std::error_code fault;
    if (folder.empty() || fs::is_directory(folder, fault)) return;
    make_folder(folder.parent_path());
    if (fs::create_directory(folder, fault)) new_folders_.push_back(folder);
    if (fault)
        throw Error{concat(to_text(folder), ": the folder cannot be made: ", fault.message()), ErrorKind::failed};
}

void Outputs::plan(std::span<const fs::path> paths) {
    for (const fs::path& path : paths) {
        if (path.empty() || path == "/dev/null") continue;
        fs::path place = "-";
        if (!is_standard_output(path)) {
            StagedFile::check(path);
            std::error_code fault;
            place = fs::weakly_canonical(fs::absolute(path), fault);
            if (fault) place = path;
        }
        if (!places_.insert(place).second) refuse(to_text(path), ": two outputs would go to this one file");
        if (path != "-") planned_.push_back(path);
    }
    check_against_inputs();
}

void Outputs::check_against_inputs() const {
    const std::lock_guard lock(mutex_);
    std::error_code fault;
    // Two names of one file share its time, so each output of a large batch is compared with few inputs.
    std::multimap<fs::file_time_type, fs::path> by_time;
    for (const fs::path& input : inputs_) by_time.emplace(fs::last_write_time(input, fault), input);
    for (const fs::path& output : planned_) {
        for (auto [input, end] = by_time.equal_range(fs::last_write_time(output, fault)); input != end; ++input) {
            if (!fs::equivalent(output, input->second, fault)) continue;
            refuse(to_text(output), ": is an input",
                   output == input->second ? "" : concat(", ", to_text(input->second)),
                   ", and would be lost; give the output another name");
        }
    }
}

void Outputs::stage(Output output) {
    std::list<StagedFile> staged;
    if (!is_standard_output(output.path)) staged.emplace_back(output.path, output.bytes);
    const std::lock_guard lock(mutex_);
    if (staged.empty()) {
        standard_output_ = std::move(output.bytes);
        return;
    }
    auto& list = StagedFile::is_stream(output.path) ? streams_ : files_;
    list.splice(list.end(), staged);
    written_.push_back(output.path);
}

std::vector<fs::path> Outputs::commit() {
    check_against_inputs();
    const Bytes& bytes = standard_output_;
    if (!bytes.empty() &&
        (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0))
        throw Error{"standard output cannot be written", ErrorKind::failed};
    for (StagedFile& stream : streams_) stream.commit();
    end_if_interrupted();
    // An interrupt comes before all of them, or after all.
    const auto held = TemporaryPath::lock();
    for (StagedFile& file : files_) file.commit();
    return written_;
}

} // namespace spall::app
