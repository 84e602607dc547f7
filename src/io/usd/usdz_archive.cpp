// A USDZ package is a ZIP archive without compression, in which each file's data starts at a multiple of 64 bytes.
#include "io/files/packing.h"
#include "io/usd/usd_files.h"
#include "text/words.h"

#include <zlib.h>

namespace spall {

Bytes usdz_archive(const std::vector<OutputFile>& files) {
    constexpr std::uint64_t local_header = 0x04034b50, directory_entry = 0x02014b50, directory_end = 0x06054b50;
    constexpr std::uint64_t version = 10, first_of_1980 = 0x21, padding_field = 0x1986, header_size = 30,
                            alignment = 64;
    Bytes archive, directory;
    for (const auto& [path, bytes] : files) {
        const std::string name = path.generic_string();
        const std::size_t start = archive.size();
        const std::size_t padding = (alignment - (start + header_size + name.size() + 4) % alignment) % alignment;
        // What the header and the directory have in common.
        Bytes fields, extra;
        append_words(fields, 2, {version, 0, 0, 0, first_of_1980});
        append_words(fields, 4, {crc32_z(0, bytes.data(), bytes.size()), bytes.size(), bytes.size()});
        append_words(fields, 2, {name.size(), padding + 4});
        append_bytes(extra, as_bytes(name));
        append_words(extra, 2, {padding_field, padding});
        extra.resize(extra.size() + padding);

        append_words(archive, 4, {local_header});
        append_bytes(archive, fields);
        append_bytes(archive, extra);
        append_bytes(archive, bytes);
        append_words(directory, 4, {directory_entry});
        append_words(directory, 2, {version});
        append_bytes(directory, fields);
        append_words(directory, 2, {0, 0, 0});
        append_words(directory, 4, {0, start});
        append_bytes(directory, extra);
    }
    const std::size_t directory_start = archive.size();
    if (directory_start + directory.size() > UINT32_MAX || files.size() > UINT16_MAX)
        throw Error{"the USDZ would pass the format's limit of 4 GiB or 65,535 files", ErrorKind::failed};
    append_bytes(archive, directory);
    append_words(archive, 4, {directory_end});
    append_words(archive, 2, {0, 0, files.size(), files.size()});
    append_words(archive, 4, {directory.size(), directory_start});
    append_words(archive, 2, {0});
    return archive;
}

} // namespace spall
