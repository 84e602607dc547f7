#include "io/files/files.h"

#include "text/bad_input.h"
#include "text/words.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#else
#include <unistd.h>
#endif

namespace spall {

namespace fs = std::filesystem;

namespace {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

File open_file(const fs::path& path, std::string_view mode) {
#ifdef _WIN32
    // MinGW's C library has no "x".
    if (mode == "wbx") {
        const int made = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
        return File(made == -1 ? nullptr : _fdopen(made, "wb"));
    }
    return File(_wfopen(path.c_str(), std::wstring(mode.begin(), mode.end()).c_str()));
#else
    return File(std::fopen(path.c_str(), std::string(mode).c_str()));
#endif
}

std::string last_fault() { return std::generic_category().message(errno); }

[[noreturn]] void cannot_write(const fs::path& path, const std::string& cause) {
    throw Error{concat(to_text(path), ": cannot be written: ", cause), ErrorKind::failed};
}

bool write_all(std::FILE* file, std::span<const std::uint8_t> bytes) {
    return (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size()) &&
           std::fflush(file) == 0;
}

/// Follows `relative` from `folder`, taking a name in another case where there is no exact one.
fs::path follow_in_any_case(fs::path folder, const fs::path& relative) {
    for (const fs::path& part : relative) {
        std::error_code fault;
        fs::path next = folder / part;
        if (!fs::exists(next, fault)) {
            const std::string wanted = lower_case(to_text(part));
            for (fs::directory_iterator entry(folder, fault), end; !fault && entry != end; entry.increment(fault)) {
                if (lower_case(to_text(entry->path().filename())) == wanted) next = entry->path();
            }
        }
        folder = next;
    }
    return folder;
}

} // namespace

fs::path to_path(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

std::string to_text(const fs::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

Bytes read_file(const fs::path& path, std::size_t limit) {
    std::error_code fault;
    if (fs::is_directory(path, fault)) refuse(to_text(path), ": is a folder, not a file");
    const File file = open_file(path, "rb");
    if (!file) refuse(to_text(path), ": cannot be read: ", last_fault());
    const auto check_size = [&](std::uintmax_t size) {
        if (size > limit) refuse(to_text(path), ": larger than the limit of ", limit >> 20U, " MiB");
    };
    const std::uintmax_t known_size = fs::file_size(path, fault);
    if (!fault) check_size(known_size);

    // A pipe has no size, so read until the end comes.
    constexpr std::size_t block = std::size_t{1} << 16U;
    Bytes bytes;
    bytes.reserve((fault ? 0 : known_size) + block);
    for (std::size_t got = block; got == block;) {
        const std::size_t size = bytes.size();
        bytes.resize(size + block);
        got = std::fread(bytes.data() + size, 1, block, file.get());
        bytes.resize(size + got);
        check_size(bytes.size());
    }
    if (std::ferror(file.get()) != 0) refuse(to_text(path), ": cannot be read: ", last_fault());
    return bytes;
}

Bytes read_input(const fs::path& path, const LoadOptions& options, std::size_t limit) {
    if (options.on_read) options.on_read(path);
    return read_file(path, limit);
}

ModelFolder::ModelFolder(const fs::path& model, LoadOptions options) : options_(std::move(options)) {
    if (model.empty()) return;
    std::error_code fault;
    folders_.push_back(fs::weakly_canonical(fs::absolute(model).parent_path()));
    const fs::path target = fs::canonical(model, fault).parent_path();
    if (!fault && target != folders_[0]) folders_.push_back(target);
}

bool ModelFolder::allows(const fs::path& file) const {
    std::error_code fault;
    const fs::path real = fs::weakly_canonical(file, fault);
    const auto holds = [&](const fs::path& folder) {
        const fs::path within = real.lexically_relative(folder);
        return !within.empty() && *within.begin() != "..";
    };
    return options_.allow_outside_files || (!fault && std::any_of(folders_.begin(), folders_.end(), holds));
}

Result<Bytes> ModelFolder::read(std::string_view reference) const {
    std::string slashed(reference);
    std::replace(slashed.begin(), slashed.end(), '\\', '/');
    const fs::path given = to_path(slashed).lexically_normal();
    bool outside = false;
    for (const fs::path& folder : folders_) {
        for (const fs::path& relative : {given, given.parent_path().filename() / given.filename(), given.filename()}) {
            const fs::path file = allows(folder / relative) ? follow_in_any_case(folder, relative) : folder / relative;
            std::error_code fault;
            if (!allows(file)) {
                outside = true;
            } else if (fs::is_regular_file(file, fault)) {
                return guarded<Result<Bytes>>([&] { return read_input(file, options_); });
            }
        }
    }
    if (!outside) return Error{concat(in_quotes(reference), " was not found")};
    return Error{concat(in_quotes(reference), " lies outside the model's folder (--allow-outside-files permits that)")};
}

void ModelFolder::warn(const std::string& message) const {
    if (options_.warn) options_.warn(message);
}

void StagedFile::check(const fs::path& path) {
    std::error_code fault;
    if (fs::is_directory(path, fault) || !path.has_filename()) cannot_write(path, "it is a folder");
    if (path.has_parent_path() && !fs::is_directory(path.parent_path(), fault)) {
        cannot_write(path, concat("there is no folder ", to_text(path.parent_path())));
    }
}

bool StagedFile::is_stream(const fs::path& path) {
    std::error_code fault;
    return fs::is_fifo(path, fault) || fs::is_character_file(path, fault);
}

StagedFile::StagedFile(const fs::path& path, std::span<const std::uint8_t> bytes) : target_(path) {
    check(path);
    if (is_stream(path)) {
        streamed_.assign(bytes.begin(), bytes.end());
        return;
    }
    // Writing through a link keeps the link.
    std::error_code fault;
    if (const fs::path real = fs::canonical(path, fault); !fault) target_ = real;

    File file;
    staged_.emplace(target_.parent_path(), [&](const fs::path& name) {
        file = open_file(name, "wbx");
        if (!file && errno != EEXIST) cannot_write(path, last_fault());
        return file != nullptr;
    });
    bool written = write_all(file.get(), bytes);
#ifdef _WIN32
    written = written && _commit(_fileno(file.get())) == 0;
#else
    written = written && (fsync(fileno(file.get())) == 0 || errno == EINVAL);
#endif
    const std::string cause = last_fault();
    if (std::fclose(file.release()) != 0 || !written) cannot_write(path, cause);
    if (const auto old = fs::status(target_, fault); !fault) fs::permissions(staged_->path(), old.permissions(), fault);
}

void StagedFile::commit() {
    if (!staged_) {
        const File file = open_file(target_, "wb");
        if (!file || !write_all(file.get(), streamed_)) cannot_write(target_, last_fault());
        return;
    }
    if (const std::error_code fault = staged_->rename(target_)) cannot_write(target_, fault.message());
}

Status save_file(const fs::path& path, std::span<const std::uint8_t> bytes) {
    return guarded<Status>([&] {
        StagedFile(path, bytes).commit();
        return Status{};
    });
}

} // namespace spall
