#include "io/files/image_files.h"

#include "io/files/packing.h"
#include "text/words.h"

#include <zlib.h>

#include <algorithm>
#include <bit>

namespace spall {
namespace {

using namespace std::string_view_literals;

Bytes deflated(const Bytes& bytes) {
    uLongf size = compressBound(static_cast<uLong>(bytes.size()));
    Bytes packed(size);
    if (compress(packed.data(), &size, bytes.data(), static_cast<uLong>(bytes.size())) != Z_OK) throw std::bad_alloc();
    packed.resize(size);
    return packed;
}

void append_big_endian(Bytes& file, std::uint64_t word) {
    append_words(file, 4, {word});
    std::reverse(file.end() - 4, file.end());
}

void append_png_chunk(Bytes& file, std::string_view type, const Bytes& contents) {
    append_big_endian(file, contents.size());
    const std::size_t start = file.size();
    append_bytes(file, as_bytes(type));
    append_bytes(file, contents);
    append_big_endian(file, crc32_z(0, &file[start], file.size() - start));
}

Bytes exr_header(std::uint32_t width, std::size_t height) {
    constexpr std::uint64_t magic = 20000630, version = 2, float_pixels = 2, zip = 3;
    constexpr auto one = std::bit_cast<std::uint32_t>(1.0F);
    Bytes file, channels;
    append_words(file, 4, {magic, version});
    const auto attribute = [&](std::string_view name_and_type, unsigned size,
                               std::initializer_list<std::uint64_t> words) {
        append_bytes(file, as_bytes(name_and_type));
        append_words(file, 4, {size * words.size()});
        append_words(file, size, words);
    };
    for (const char name : "ABGR"sv) {
        append_words(channels, 2, {std::uint64_t(name)});
        append_words(channels, 4, {float_pixels, 0, 1, 1});
    }
    channels.push_back(0);
    append_bytes(file, as_bytes("channels\0chlist\0"sv));
    append_words(file, 4, {channels.size()});
    append_bytes(file, channels);
    attribute("compression\0compression\0"sv, 1, {zip});
    attribute("dataWindow\0box2i\0"sv, 4, {0, 0, width - 1, height - 1});
    attribute("displayWindow\0box2i\0"sv, 4, {0, 0, width - 1, height - 1});
    attribute("lineOrder\0lineOrder\0"sv, 1, {0});
    attribute("pixelAspectRatio\0float\0"sv, 4, {one});
    attribute("screenWindowCenter\0v2f\0"sv, 4, {0, 0});
    attribute("screenWindowWidth\0float\0"sv, 4, {one});
    file.push_back(0);
    return file;
}

/// OpenEXR's ZIP: the even bytes and then the odd ones, each as its difference from the last, deflated.
Bytes exr_zipped(const Bytes& raw) {
    Bytes sorted(raw.size());
    for (std::size_t i = 0; i < raw.size(); ++i) sorted[i / 2 + i % 2 * (raw.size() / 2)] = raw[i];
    for (std::size_t i = sorted.size(); i-- > 1;) sorted[i] = std::uint8_t(sorted[i] - sorted[i - 1] + 128);
    Bytes packed = deflated(sorted);
    return packed.size() < raw.size() ? packed : raw;
}

} // namespace

Bytes rgb_png(std::span<const std::uint8_t> texels, std::uint32_t width) {
    constexpr std::uint64_t truecolour = 2, average_filter = 3;
    const std::size_t stride = std::size_t{3} * width;
    Bytes file, header, rows;
    for (std::size_t i = 0; i < texels.size(); ++i) {
        if (i % stride == 0) rows.push_back(average_filter);
        const int left = i % stride < 3 ? 0 : texels[i - 3], above = i < stride ? 0 : texels[i - stride];
        rows.push_back(std::uint8_t(texels[i] - (left + above) / 2));
    }
    append_big_endian(header, width);
    append_big_endian(header, texels.size() / stride);
    append_words(header, 1, {8, truecolour, 0, 0, 0});
    append_bytes(file, as_bytes("\x89PNG\r\n\x1a\n"));
    append_png_chunk(file, "IHDR", header);
    append_png_chunk(file, "IDAT", deflated(rows));
    append_png_chunk(file, "IEND", {});
    return file;
}

Bytes rgba_exr(std::span<const std::array<float, 4>> texels, std::uint32_t width) {
    constexpr std::size_t block_rows = 16;
    const std::size_t height = texels.size() / width;
    Bytes file = exr_header(width, height), blocks;
    const std::size_t first_block = file.size() + 8 * ((height + block_rows - 1) / block_rows);
    for (std::size_t top = 0; top < height; top += block_rows) {
        Bytes raw;
        for (std::size_t row = top; row < std::min(top + block_rows, height); ++row) {
            for (std::size_t channel = 4; channel-- > 0;) {
                for (const auto& texel : texels.subspan(row * width, width))
                    append_words(raw, 4, {std::bit_cast<std::uint32_t>(texel[channel])});
            }
        }
        const Bytes packed = exr_zipped(raw);
        append_words(file, 8, {first_block + blocks.size()});
        append_words(blocks, 4, {top, packed.size()});
        append_bytes(blocks, packed);
    }
    append_bytes(file, blocks);
    return file;
}

} // namespace spall
